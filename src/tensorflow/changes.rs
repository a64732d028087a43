//! The releases in which TensorFlow behaves one way, where others behave another.
//!
//! `docs/tested.md` lists the releases that were run. Where a change falls between two of them,
//! the releases between count on the side that is reported.

use super::schema::Releases;

/// A negative size reaches the thread pool, which aborts. Later releases read it as 0.
pub const NEGATIVE_SIZE_ABORTS: Releases = Releases::until(2, 21);
/// The pool index is checked even where steps run on the calling thread.
pub const POOL_INDEX_ALWAYS_CHECKED: Releases = Releases::until(2, 2);
/// A negative inter-op count leaves the shared pool one thread, where it once kept its default size.
pub const CALLER_MODE_SHRINKS_POOL: Releases = Releases::since(2, 11);
/// A step's deadline is counted in nanoseconds, in 64 bits.
pub const DEADLINE_OVERFLOWS: Releases = Releases::until(2, 15);
/// Making a debug folder walks up its parents without end, unless it reaches one that exists.
pub const RELATIVE_DUMP_CRASHES: Releases = Releases::until(2, 21);
/// Older releases pass over a filter that is no device name, in a local session.
pub const FILTERS_ARE_PARSED: Releases = Releases::since(2, 11);
pub const XLA_USES_SESSION_NAME: Releases = Releases::since(2, 13);
/// Older releases pass over `use_tfrt`.
pub const TFRT_IS_SOUGHT: Releases = Releases::since(2, 8);
/// The single-threaded executor refuses the nodes that a loop or a condition is lowered to.
pub const SINGLE_THREADED_REFUSES_LOOPS: Releases = Releases::until(2, 0);
/// Any toggle but `DEFAULT` runs the scoped allocator's pass.
pub const SCOPED_ALLOCATOR_IGNORES_OFF: Releases = Releases::until(2, 6);
/// The stock Linux build turns oneDNN on by itself, on a CPU that suits it.
pub const ONEDNN_BY_DEFAULT: Releases = Releases::since(2, 9);
/// A CPU suits it if it has one of these. Arm's Neoverse V1, which does too, is known by `svebf16`.
pub const ONEDNN_FEATURES: [&str; 7] =
    ["avx512_vnni", "avx512_bf16", "avx_vnni", "amx_tile", "amx_int8", "amx_bf16", "svebf16"];
/// Text in `TF_XLA_FLAGS` that is no flag names a file. Older releases go on if there is none.
pub const XLA_FLAG_FILE_MUST_EXIST: Releases = Releases::since(2, 0);
/// Older releases go on without a flag whose value they cannot read.
pub const XLA_FLAG_VALUES_ARE_CHECKED: Releases = Releases::since(2, 17);
/// XLA looks for its CPU among the ordinals of `visible_device_list`, where it is 0.
pub const XLA_CPU_MUST_BE_LISTED: Releases = Releases::until(2, 9);
/// The single-threaded executor refuses a graph that spans devices. Later ones hang on it.
pub const SINGLE_THREADED_REFUSES_DEVICES: Releases = Releases::until(2, 7);
/// `tf.config.optimizer` passes these on. Older releases have the fields, and drop them.
pub const EAGER_READS_PLUGIN_TOGGLE: Releases = Releases::since(2, 7);
pub const EAGER_READS_ONEDNN_TOGGLES: Releases = Releases::since(2, 10);
