//! Handles to the driver's platforms and devices, and the limits that the tools plan by.

use std::{ffi::c_void, ptr};

use ocl::{core, ffi};
use serde::{Deserialize, Serialize};

use super::{
    loader,
    query::{self, SIZE_T},
};
use crate::{DeviceKind, Error, Result, system, text};

/// `CL_PLATFORM_NOT_FOUND_KHR`, with which the loader says that it has no driver.
const PLATFORM_NOT_FOUND: i32 = -1001;

/// A platform, which is one driver.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    pub(crate) id: core::PlatformId,
}

/// A device, from [`Inventory::scan`](crate::Inventory::scan).
#[derive(Clone, Copy, Debug)]
pub struct Device {
    pub(crate) id: core::DeviceId,
    pub(crate) platform: Platform,
}

/// What a device says that it can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The kind of device.
    pub kind: DeviceKind,
    /// Whether its buffers come out of the host's memory.
    pub shares_host_memory: bool,
    /// Its compute units.
    pub compute_units: u64,
    /// The size of global memory.
    pub global_bytes: u64,
    /// The largest single buffer.
    pub max_buffer_bytes: u64,
    /// Local memory for one work-group.
    pub local_bytes: u64,
    /// The largest constant buffer.
    pub constant_bytes: u64,
    /// The global memory cache, which may be any level or none.
    pub cache_bytes: u64,
    /// The alignment of a buffer's start.
    pub alignment_bytes: u64,
    /// The largest one-dimensional work-group.
    pub max_group_size: usize,
    /// Its extensions.
    pub extensions: Vec<String>,
}

/// Lists handles by the two-call protocol. `none` is the code that means an empty list.
fn handles(
    doing: &str,
    call: &str,
    none: i32,
    ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> i32,
) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    match ask(0, ptr::null_mut(), &mut count) {
        code if code == none => return Ok(Vec::new()),
        code => query::check(doing, call, code)?,
    }
    let mut found = vec![ptr::null_mut(); count.min(4096) as usize];
    if !found.is_empty() {
        query::check(doing, call, ask(found.len() as u32, found.as_mut_ptr(), ptr::null_mut()))?;
    }
    found.retain(|handle| !handle.is_null());
    Ok(found)
}

impl Platform {
    /// Every platform, in the loader's order.
    pub fn list() -> Result<Vec<Self>> {
        loader::open()?;
        // `ocl`'s own listing sleeps for ten seconds and then panics where there is no platform.
        let found = handles(
            "listing platforms",
            "clGetPlatformIDs",
            PLATFORM_NOT_FOUND,
            |room, out, count| {
                // SAFETY: `out` has room for `room` handles.
                unsafe { ffi::clGetPlatformIDs(room, out, count) }
            },
        )?;
        // SAFETY: the loader has just returned these handles.
        let platform = |raw| Self { id: unsafe { core::PlatformId::from_raw(raw) } };
        Ok(found.into_iter().map(platform).collect())
    }

    pub(crate) fn devices(self) -> Result<Vec<Device>> {
        let found = handles(
            "listing devices",
            "clGetDeviceIDs",
            ffi::CL_DEVICE_NOT_FOUND,
            |room, out, count| {
                // SAFETY: the platform is live, and `out` has room for `room` handles.
                unsafe {
                    ffi::clGetDeviceIDs(self.id.as_ptr(), ffi::CL_DEVICE_TYPE_ALL, room, out, count)
                }
            },
        )?;
        // SAFETY: the driver has just returned these handles.
        let device = |raw| Device { id: unsafe { core::DeviceId::from_raw(raw) }, platform: self };
        Ok(found.into_iter().map(device).collect())
    }

    /// The raw answer to `clGetPlatformInfo` for the property `id`, called `name` in errors.
    pub fn query(&self, id: u32, name: &str) -> Result<Vec<u8>> {
        query::bytes(&format!("asking for {name}"), "clGetPlatformInfo", |room, out, size| {
            // SAFETY: the platform is live, and `out` has `room` bytes.
            unsafe { ffi::clGetPlatformInfo(self.id.as_ptr(), id, room, out, size) }
        })
    }

    /// The file that the driver's code was loaded from.
    pub(crate) fn library(&self) -> Option<String> {
        let extensions = self.query(ffi::CL_PLATFORM_EXTENSIONS, "CL_PLATFORM_EXTENSIONS").ok()?;
        if !text::from_driver(&extensions).contains("cl_khr_icd") {
            return None;
        }
        // SAFETY: under cl_khr_icd a handle points at a pointer to the driver's table of
        // functions, whose second entry is clGetPlatformInfo.
        let function = unsafe { *(*self.id.as_ptr().cast::<*const *const c_void>()).add(1) };
        system::library_of(function)
    }
}

/// Asks for a property by its OpenCL name: as text, or as a number of the given width.
macro_rules! ask {
    ($device:expr, $name:ident) => {
        $device.query(ocl::ffi::$name, stringify!($name)).map(|raw| $crate::text::from_driver(&raw))
    };
    ($device:expr, $name:ident, $width:expr) => {
        $device.query(ocl::ffi::$name, stringify!($name)).and_then(|raw| {
            $crate::opencl::query::number::<{ $width }>(
                concat!("asking for ", stringify!($name)),
                raw,
            )
        })
    };
}
pub(crate) use ask;

impl Device {
    /// The platform that it belongs to.
    pub fn platform(&self) -> Platform {
        self.platform
    }

    /// The raw answer to `clGetDeviceInfo` for the property `id`, called `name` in errors.
    pub fn query(&self, id: u32, name: &str) -> Result<Vec<u8>> {
        query::bytes(&format!("asking for {name}"), "clGetDeviceInfo", |room, out, size| {
            // SAFETY: the device is live, and `out` has `room` bytes.
            unsafe { ffi::clGetDeviceInfo(self.id.as_raw(), id, room, out, size) }
        })
    }

    pub(crate) fn kind(&self) -> Result<DeviceKind> {
        let bits = ask!(self, CL_DEVICE_TYPE, 8)?;
        let is_gpu = bits & ffi::CL_DEVICE_TYPE_GPU != 0;
        let is_cpu = bits & ffi::CL_DEVICE_TYPE_CPU != 0;
        Ok(if is_gpu && is_cpu {
            DeviceKind::Simulator
        } else if is_gpu {
            DeviceKind::Gpu
        } else if is_cpu {
            DeviceKind::Cpu
        } else {
            DeviceKind::Accelerator
        })
    }

    pub(crate) fn has_unified_memory(&self) -> Result<bool> {
        match ask!(self, CL_DEVICE_HOST_UNIFIED_MEMORY, 4) {
            // OpenCL 2.0 deprecated the query, so a driver may refuse it.
            Err(Error::Call { status, .. }) if status.0 == ffi::CL_INVALID_VALUE => Ok(false),
            answer => Ok(answer? != 0),
        }
    }

    pub(crate) fn limits(&self) -> Result<Limits> {
        let kind = self.kind()?;
        let on_host = matches!(kind, DeviceKind::Cpu | DeviceKind::Simulator);
        // The answer has a size for each dimension, and only the first matters here.
        let mut widest =
            self.query(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES, "CL_DEVICE_MAX_WORK_ITEM_SIZES")?;
        widest.truncate(SIZE_T);
        let widest = query::number::<SIZE_T>("asking for CL_DEVICE_MAX_WORK_ITEM_SIZES", widest)?;
        Ok(Limits {
            kind,
            shares_host_memory: on_host || self.has_unified_memory()?,
            compute_units: ask!(self, CL_DEVICE_MAX_COMPUTE_UNITS, 4)?.max(1),
            global_bytes: ask!(self, CL_DEVICE_GLOBAL_MEM_SIZE, 8)?,
            max_buffer_bytes: ask!(self, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8)?,
            local_bytes: ask!(self, CL_DEVICE_LOCAL_MEM_SIZE, 8)?,
            constant_bytes: ask!(self, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8)?,
            cache_bytes: ask!(self, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 8)?,
            alignment_bytes: (ask!(self, CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4)? / 8).max(4),
            max_group_size: ask!(self, CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE_T)?.min(widest).max(1)
                as usize,
            extensions: ask!(self, CL_DEVICE_EXTENSIONS)?
                .split_whitespace()
                .map(Into::into)
                .collect(),
        })
    }
}
