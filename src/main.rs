fn main() -> std::process::ExitCode {
    tfsession::internals::main()
}

/// The `.npz` reader's big integers call one function of the C library's libm. Having it here keeps
/// libm from being loaded, which would add a tenth to the time of every command.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod without_libm {
    #[unsafe(no_mangle)]
    extern "C" fn log2(number: f64) -> f64 {
        libm::log2(number)
    }

    // So that TensorFlow, in a trial, still gets the C library's.
    std::arch::global_asm!(".hidden log2");
}

// With its own copy of GCC's unwinder, the program starts without loading `libgcc_s`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}
