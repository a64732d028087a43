//! A loaded model, behind a safe face. The process ends with the trial, so only what each step
//! makes is ever freed.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{null, null_mut};
use std::slice;

use libloading::Library;

use super::c_api::{Api, Buffer, Handle, Port, Strings, Text, refusal};
use crate::tools::measure::proto::{Element, Refusal, Stage, Tensor, Workload};

/// `DT_RESOURCE` and `DT_VARIANT`, whose bytes are addresses.
const OPAQUE_TYPES: [c_int; 2] = [20, 21];

pub struct Session {
    library: &'static Library,
    api: Api,
    handle: Handle,
    feeds: Vec<Port>,
    fetches: Vec<Port>,
    /// The signature's outputs that yield nothing, and are only run.
    targets: Vec<Handle>,
    requests: Vec<Vec<Handle>>,
}

// SAFETY: any number of threads may call `TF_SessionRun` at once, and it only reads its inputs.
unsafe impl Sync for Session {}

/// One caller's status and latest outputs.
pub struct Client<'a> {
    session: &'a Session,
    status: Status<'a>,
    outputs: Vec<Handle>,
}

struct Status<'a>(&'a Api, Handle);

impl<'a> Status<'a> {
    fn new(api: &'a Api) -> Self {
        // SAFETY: it takes nothing.
        Self(api, unsafe { (api.TF_NewStatus)() })
    }

    fn check(&self, stage: Stage) -> Result<(), Refusal> {
        // SAFETY: the status is alive, and so its message is.
        match unsafe { (self.0.TF_GetCode)(self.1) } {
            0 => Ok(()),
            _ => Err(refusal(stage, unsafe { text((self.0.TF_Message)(self.1)) })),
        }
    }
}

impl Drop for Status<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing else has it.
        unsafe { (self.0.TF_DeleteStatus)(self.1) }
    }
}

impl Session {
    pub fn load(
        library: &'static Library,
        workload: &Workload,
        config: &[u8],
    ) -> Result<Self, Refusal> {
        let api = Api::find(library)?;
        let status = Status::new(&api);
        let c_string = |text: &str| CString::new(text).unwrap_or_default();
        let tags: Vec<_> = workload.tags.iter().map(|tag| c_string(tag)).collect();
        let tags: Vec<_> = tags.iter().map(|tag| tag.as_ptr()).collect();
        // SAFETY: each handle comes from its constructor, and each pointer has its length beside it.
        let (handle, graph) = unsafe {
            let (options, graph) = ((api.TF_NewSessionOptions)(), (api.TF_NewGraph)());
            (api.TF_SetConfig)(options, config.as_ptr(), config.len(), status.1);
            status.check(Stage::LoadModel)?;
            let (folder, count) = (c_string(&workload.folder), tags.len() as c_int);
            let load = api.TF_LoadSessionFromSavedModel;
            (
                load(
                    options,
                    null(),
                    folder.as_ptr(),
                    tags.as_ptr(),
                    count,
                    graph,
                    null_mut(),
                    status.1,
                ),
                graph,
            )
        };
        status.check(Stage::LoadModel)?;
        drop(status);

        let port = |name: &String| {
            let numbered =
                name.rsplit_once(':').and_then(|(node, n)| Some((node, n.parse().ok()?)));
            let (node, index) = numbered.unwrap_or((name, 0));
            // SAFETY: the graph is alive.
            let operation =
                unsafe { (api.TF_GraphOperationByName)(graph, c_string(node).as_ptr()) };
            let missing = || refusal(Stage::LoadModel, format!("its graph has no tensor {name}"));
            (!operation.is_null()).then_some(Port { operation, index }).ok_or_else(missing)
        };
        let ports = |names: &[String]| names.iter().map(port).collect::<Result<Vec<_>, _>>();
        let feeds = ports(&workload.feeds)?;
        // SAFETY: the operation is the graph's.
        let yields = |port: &Port| unsafe { (api.TF_OperationNumOutputs)(port.operation) } > 0;
        let (fetches, targets): (_, Vec<_>) =
            ports(&workload.fetches)?.into_iter().partition(yields);
        let targets = targets.into_iter().map(|port| port.operation).collect();
        Ok(Self { library, api, handle, feeds, fetches, targets, requests: Vec::new() })
    }

    /// Hands the inputs to TensorFlow once, so that no step is timed with their copying.
    pub fn prepare(&mut self, workload: &Workload) -> Result<(), Refusal> {
        for request in &workload.requests {
            let tensors = request.tensors.iter().map(|tensor| self.allocate(tensor));
            self.requests.push(tensors.collect::<Result<_, _>>()?);
        }
        Ok(())
    }

    fn allocate(&self, tensor: &Tensor) -> Result<Handle, Refusal> {
        let Tensor { element, shape, content, strings } = tensor;
        let size = content.len() + strings.len() * size_of::<Text>();
        // SAFETY: the tensor has `size` bytes, aligned for any type, and no more are written.
        unsafe {
            let handle =
                (self.api.TF_AllocateTensor)(*element, shape.as_ptr(), shape.len() as c_int, size);
            if handle.is_null() {
                return Err(refusal(Stage::RunStep, "TensorFlow cannot allocate an input"));
            }
            let data = (self.api.TF_TensorData)(handle);
            if !strings.is_empty() {
                let api = Strings::find(self.library)?;
                for (place, string) in strings.iter().enumerate() {
                    let text = data.cast::<Text>().add(place);
                    (api.TF_StringInit)(text);
                    (api.TF_StringCopy)(text, string.as_ptr(), string.len());
                }
            } else if size > 0 {
                data.copy_from_nonoverlapping(content.as_ptr(), size);
            }
            Ok(handle)
        }
    }

    pub fn devices(&self) -> Result<Vec<String>, Refusal> {
        let (api, status) = (&self.api, Status::new(&self.api));
        // SAFETY: the list is alive, and each index is below its count.
        unsafe {
            let list = (api.TF_SessionListDevices)(self.handle, status.1);
            status.check(Stage::LoadModel)?;
            let name = |index| text((api.TF_DeviceListName)(list, index, status.1));
            Ok((0..(api.TF_DeviceListCount)(list)).map(name).collect())
        }
    }

    pub fn client(&self) -> Client<'_> {
        let outputs = vec![null_mut(); self.fetches.len()];
        Client { session: self, status: Status::new(&self.api), outputs }
    }
}

impl Client<'_> {
    /// `options` is an encoded `RunOptions`.
    pub fn step(&mut self, request: usize, options: &[u8]) -> Result<(), Refusal> {
        self.run(request, options, null_mut())
    }

    /// Gives the step's encoded `RunMetadata`.
    pub fn recorded_step(&mut self, options: &[u8]) -> Result<Vec<u8>, Refusal> {
        // SAFETY: the buffer is a new one, which the step fills.
        unsafe {
            let metadata = (self.session.api.TF_NewBuffer)();
            self.run(0, options, metadata)?;
            Ok(bytes((*metadata).data, (*metadata).length))
        }
    }

    fn run(
        &mut self,
        request: usize,
        options: &[u8],
        metadata: *mut Buffer,
    ) -> Result<(), Refusal> {
        let Session { api, handle, feeds, fetches, targets, requests, .. } = self.session;
        let buffer =
            Buffer { data: options.as_ptr(), length: options.len(), deallocator: null_mut() };
        // SAFETY: there is one tensor for each feed and one place for each fetch, and the earlier
        // outputs are ours to free.
        unsafe {
            for output in self.outputs.iter_mut().filter(|output| !output.is_null()) {
                (api.TF_DeleteTensor)(std::mem::replace(output, null_mut()));
            }
            (api.TF_SessionRun)(
                *handle,
                if options.is_empty() { null() } else { &buffer },
                feeds.as_ptr(),
                requests[request].as_ptr(),
                feeds.len() as c_int,
                fetches.as_ptr(),
                self.outputs.as_mut_ptr(),
                fetches.len() as c_int,
                targets.as_ptr(),
                targets.len() as c_int,
                metadata,
                self.status.1,
            );
        }
        self.status.check(Stage::RunStep)
    }

    /// Those of the latest step.
    pub fn outputs(&self) -> Result<Vec<Tensor>, Refusal> {
        let api = &self.session.api;
        // SAFETY: each tensor is alive until the next step, and has the bytes that it says.
        let copy = |&handle: &Handle| unsafe {
            let element = (api.TF_TensorType)(handle);
            let shape = (0..(api.TF_NumDims)(handle)).map(|it| (api.TF_Dim)(handle, it)).collect();
            let mut tensor = Tensor { element, shape, ..Tensor::default() };
            let (data, size) = ((api.TF_TensorData)(handle), (api.TF_TensorByteSize)(handle));
            if tensor.element() == Element::String {
                let api = Strings::find(self.session.library)?;
                let texts =
                    (0..size / size_of::<Text>()).map(|place| data.cast::<Text>().add(place));
                let read =
                    |it| bytes((api.TF_StringGetDataPointer)(it), (api.TF_StringGetSize)(it));
                tensor.strings = texts.map(|text| read(text)).collect();
            } else if !OPAQUE_TYPES.contains(&element) {
                tensor.content = bytes(data, size);
            }
            Ok(tensor)
        };
        self.outputs.iter().filter(|handle| !handle.is_null()).map(copy).collect()
    }
}

/// # Safety
/// `data` must point to `length` bytes, unless there are none.
unsafe fn bytes(data: *const u8, length: usize) -> Vec<u8> {
    if length == 0 { Vec::new() } else { unsafe { slice::from_raw_parts(data, length) }.to_vec() }
}

/// # Safety
/// `pointer` must be a C string.
pub unsafe fn text(pointer: *const c_char) -> String {
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
