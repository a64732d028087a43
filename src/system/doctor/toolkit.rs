//! The CUDA that each TensorFlow release's official Linux builds load.

use crate::tensorflow::schema::Release;

pub struct Toolkit {
    /// The first release built this way.
    since: Release,
    /// The oldest CUDA that a driver may offer. From 11 on, later minor versions run on it.
    pub cuda: (u32, u32),
    /// The first Linux driver series that offers it.
    pub driver: u32,
    /// Each name with the version after its `.so.`. TensorFlow needs every one.
    libraries: &'static str,
}

const fn toolkit(
    since: (u32, u32),
    cuda: (u32, u32),
    driver: u32,
    libraries: &'static str,
) -> Toolkit {
    Toolkit { since: Release { major: since.0, minor: since.1 }, cuda, driver, libraries }
}

#[rustfmt::skip]
static TOOLKITS: [Toolkit; 7] = [
    toolkit((2, 18), (12, 0), 525, "cudart.12 cublas.12 cublasLt.12 cufft.11 cusolver.11 cusparse.12 cudnn.9"),
    toolkit((2, 15), (12, 0), 525, "cudart.12 cublas.12 cublasLt.12 cufft.11 cusolver.11 cusparse.12 cudnn.8"),
    toolkit((2, 5), (11, 0), 450, "cudart.11.0 cublas.11 cublasLt.11 cufft.10 curand.10 cusolver.11 cusparse.11 cudnn.8"),
    toolkit((2, 4), (11, 0), 450, "cudart.11.0 cublas.11 cublasLt.11 cufft.10 curand.10 cusolver.10 cusparse.11 cudnn.8"),
    toolkit((2, 1), (10, 1), 418, "cudart.10.1 cublas.10 cufft.10 curand.10 cusolver.10 cusparse.10 cudnn.7"),
    toolkit((1, 13), (10, 0), 410, "cudart.10.0 cublas.10.0 cufft.10.0 curand.10.0 cusolver.10.0 cudnn.7"),
    toolkit((1, 7), (9, 0), 384, "cudart.9.0 cublas.9.0 cufft.9.0 curand.9.0 cusolver.9.0 cudnn.7"),
];

impl Toolkit {
    pub fn of(release: Release) -> &'static Self {
        let [.., oldest] = &TOOLKITS;
        TOOLKITS.iter().find(|toolkit| toolkit.since <= release).unwrap_or(oldest)
    }

    /// File names, such as `libcudart.so.12`.
    pub fn libraries(&self) -> impl Iterator<Item = String> {
        self.libraries.split(' ').map(|library| format!("lib{}", library.replacen('.', ".so.", 1)))
    }

    /// `CUDA 12`, or `CUDA 10.1` where the minor version matters.
    pub fn name(&self) -> String {
        match self.cuda {
            (major @ 11.., _) => format!("CUDA {major}"),
            (major, minor) => format!("CUDA {major}.{minor}"),
        }
    }
}
