//! Built programs, their kernels, and what can be asked of them.

use std::{ffi::CString, ptr};

use ocl::{core, ffi};
use serde::{Deserialize, Serialize};

use super::query::{self, SIZE_T};
use crate::{Device, DeviceKind, Error, Result, Session, Source, text};

/// A program built for one device.
#[derive(Debug)]
pub struct Program {
    handle: core::Program,
    device: Device,
    max_group_size: usize,
    log: String,
}

/// A kernel, ready for [`Session::launch`].
#[derive(Debug)]
pub struct Kernel {
    pub(crate) handle: core::Kernel,
    pub(crate) name: String,
    resources: Resources,
}

/// What a kernel needs, on the device that it was built for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Resources {
    /// The largest work-group that it can run in, which may be below the device's.
    pub max_group_size: usize,
    /// Work-groups run best at a multiple of this.
    pub preferred_group_multiple: usize,
    /// Local memory for each work-group.
    pub local_bytes: u64,
    /// Private memory for each work-item.
    pub private_bytes: u64,
}

/// Where a kernel's parameter lives, or what it points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpace {
    /// `__global`
    Global,
    /// `__local`
    Local,
    /// `__constant`
    Constant,
    /// A parameter passed by value.
    Private,
}

/// One parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its address space.
    pub space: AddressSpace,
    /// Whether it points to `const`.
    pub is_const: bool,
    /// Its type, such as `int*`.
    pub type_name: String,
    /// Its name.
    pub name: String,
}

/// A value for a kernel's parameter: a [`Buffer`](crate::Buffer), or a number.
pub trait KernelArg: sealed::Value {}

impl<T: sealed::Value> KernelArg for T {}

/// Keeps `ocl`'s types out of the public API.
mod sealed {
    use ocl::core::ArgVal;

    pub trait Value {
        fn value(&self) -> ArgVal<'_>;
    }

    impl Value for crate::Buffer {
        fn value(&self) -> ArgVal<'_> {
            ArgVal::mem(&self.handle)
        }
    }

    macro_rules! scalars {
        ($($scalar:ty),*) => {
            $(impl Value for $scalar {
                fn value(&self) -> ArgVal<'_> {
                    ArgVal::scalar(self)
                }
            })*
        };
    }
    scalars!(u8, i8, u16, i16, u32, i32, f32, u64, i64, f64);
}

impl Session {
    /// Compiles `source`. A compiler error is [`Error::Build`].
    pub fn build(&self, source: &Source) -> Result<Program> {
        let file = source.name();
        let doing = format!("building {}", text::clean(&file));
        let program_text = CString::new(source.text())
            .map_err(|_| Error::Usage(format!("{doing}: it holds NUL")))?;
        let handle = core::create_program_with_source(&self.context, &[program_text])
            .map_err(|error| Error::from_ocl(&doing, "clCreateProgramWithSource", error))?;
        let program = handle.as_ptr();
        let device = self.device.id.as_raw();
        let options = match self.limits().kind {
            // Oclgrind's check for uninitialised values crashes on optimised vector code, and the
            // optimiser may remove the very access that is at fault.
            DeviceKind::Simulator => c"-cl-kernel-arg-info -cl-opt-disable",
            _ => c"-cl-kernel-arg-info",
        };
        // `ocl` takes a failed build with an empty log for a success.
        // SAFETY: both handles are live, the list holds one device and the options are a C string.
        let code = unsafe {
            ffi::clBuildProgram(program, 1, &device, options.as_ptr(), None, ptr::null_mut())
        };
        if code != ffi::CL_BUILD_PROGRAM_FAILURE {
            query::check(&doing, "clBuildProgram", code)?;
        }
        let log = query::bytes(&doing, "clGetProgramBuildInfo", |room, out, size| {
            // SAFETY: both handles are live, and `out` has `room` bytes.
            unsafe {
                ffi::clGetProgramBuildInfo(
                    program,
                    device,
                    ffi::CL_PROGRAM_BUILD_LOG,
                    room,
                    out,
                    size,
                )
            }
        })?;
        let log = source.restore_names(&text::from_driver(&log));
        if code == ffi::CL_BUILD_PROGRAM_FAILURE {
            let log = if log.is_empty() { "the compiler gave no log".into() } else { log };
            return Err(Error::Build { file, log });
        }
        let max_group_size = self.limits().max_group_size;
        Ok(Program { handle, device: self.device, max_group_size, log })
    }
}

impl Program {
    /// The compiler's warnings.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let names = query::bytes("listing kernels", "clGetProgramInfo", |room, out, size| {
            // SAFETY: the program is live, and `out` has `room` bytes.
            unsafe {
                ffi::clGetProgramInfo(
                    self.handle.as_ptr(),
                    ffi::CL_PROGRAM_KERNEL_NAMES,
                    room,
                    out,
                    size,
                )
            }
        })?;
        Ok(text::from_driver(&names)
            .split(';')
            .filter(|name| !name.is_empty())
            .map(Into::into)
            .collect())
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let doing = format!("preparing kernel {name}");
        let handle = core::create_kernel(&self.handle, name)
            .map_err(|error| Error::from_ocl(&doing, "clCreateKernel", error))?;
        let ask = |id| {
            query::bytes(&doing, "clGetKernelWorkGroupInfo", |room, out, size| {
                // SAFETY: both handles are live, and `out` has `room` bytes.
                unsafe {
                    ffi::clGetKernelWorkGroupInfo(
                        handle.as_ptr(),
                        self.device.id.as_raw(),
                        id,
                        room,
                        out,
                        size,
                    )
                }
            })
        };
        let count = |id| Ok::<_, Error>(query::number::<SIZE_T>(&doing, ask(id)?)? as usize);
        let resources = Resources {
            max_group_size: count(ffi::CL_KERNEL_WORK_GROUP_SIZE)?.clamp(1, self.max_group_size),
            preferred_group_multiple: count(ffi::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)?,
            local_bytes: query::number::<8>(&doing, ask(ffi::CL_KERNEL_LOCAL_MEM_SIZE)?)?,
            private_bytes: query::number::<8>(&doing, ask(ffi::CL_KERNEL_PRIVATE_MEM_SIZE)?)?,
        };
        Ok(Kernel { handle, name: name.into(), resources })
    }
}

impl Kernel {
    /// What it needs from the device.
    pub fn resources(&self) -> Resources {
        self.resources
    }

    /// The largest power of two, up to `wanted`, that it can have as its work-group size.
    pub fn group_size(&self, wanted: usize) -> usize {
        1 << wanted.clamp(1, self.resources.max_group_size).ilog2()
    }

    /// Its parameters, in order.
    pub fn parameters(&self) -> Result<Vec<Parameter>> {
        let doing = format!("reading the signature of {}", self.name);
        let kernel = self.handle.as_ptr();
        let count = query::bytes(&doing, "clGetKernelInfo", |room, out, size| {
            // SAFETY: the kernel is live, and `out` has `room` bytes.
            unsafe { ffi::clGetKernelInfo(kernel, ffi::CL_KERNEL_NUM_ARGS, room, out, size) }
        })?;
        let parameter = |index| {
            let ask = |id| {
                query::bytes(&doing, "clGetKernelArgInfo", |room, out, size| {
                    // SAFETY: the kernel is live, and `out` has `room` bytes.
                    unsafe { ffi::clGetKernelArgInfo(kernel, index, id, room, out, size) }
                })
            };
            let space = query::number::<4>(&doing, ask(ffi::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?)?;
            let space = match space as u32 {
                ffi::CL_KERNEL_ARG_ADDRESS_GLOBAL => AddressSpace::Global,
                ffi::CL_KERNEL_ARG_ADDRESS_LOCAL => AddressSpace::Local,
                ffi::CL_KERNEL_ARG_ADDRESS_CONSTANT => AddressSpace::Constant,
                _ => AddressSpace::Private,
            };
            let qualifiers = query::number::<8>(&doing, ask(ffi::CL_KERNEL_ARG_TYPE_QUALIFIER)?)?;
            Ok(Parameter {
                space,
                is_const: qualifiers & ffi::CL_KERNEL_ARG_TYPE_CONST != 0,
                type_name: text::from_driver(&ask(ffi::CL_KERNEL_ARG_TYPE_NAME)?),
                name: text::from_driver(&ask(ffi::CL_KERNEL_ARG_NAME)?),
            })
        };
        (0..query::number::<4>(&doing, count)? as u32).map(parameter).collect()
    }
}
