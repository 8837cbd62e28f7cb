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
/// For a driver that does not say. No device is known to need more than a page.
const SAFE_ALIGNMENT_BYTES: u64 = 4096;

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
    /// The global memory cache, which may be any level. It is 0 if there is none, or no answer.
    pub cache_bytes: u64,
    /// The alignment of a buffer's start.
    pub alignment_bytes: u64,
    /// The largest one-dimensional work-group.
    pub max_group_size: usize,
    /// The most work-items that a group can have along each dimension.
    #[serde(default = "any_item_sizes")]
    pub max_item_sizes: [usize; 3],
    /// Whether kernels can use `long` and `ulong`, which the embedded profile leaves optional.
    #[serde(default = "yes")]
    pub has_int64: bool,
    /// Whether it can build programs from source, which that profile leaves optional too.
    #[serde(default = "yes")]
    pub has_compiler: bool,
    /// Its extensions.
    pub extensions: Vec<String>,
}

impl Limits {
    /// A footprint of four times the largest cache that the device may have. The reported one is
    /// only a lower bound: it may be the first level, or one of a dozen. But caches grow with the
    /// device.
    pub fn beyond_cache_bytes(&self) -> u64 {
        const MIB: u64 = 1 << 20;
        let assumed_cache = match self.kind {
            DeviceKind::Cpu => (4 * MIB * self.compute_units).max(32 * MIB),
            // A laptop's whole memory says little about its GPU, but a server's does.
            _ if self.shares_host_memory => (self.global_bytes / 512).clamp(64 * MIB, 256 * MIB),
            _ => (self.global_bytes / 128).clamp(64 * MIB, 256 * MIB),
        };
        self.cache_bytes.max(assumed_cache).saturating_mul(4)
    }
}

fn any_item_sizes() -> [usize; 3] {
    [usize::MAX; 3]
}

pub(super) fn yes() -> bool {
    true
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

    /// As [`Self::query`], for an answer that should have `bytes` bytes. The driver is not asked
    /// for the size first, which some get wrong. The answer has the length that the driver gave.
    pub fn query_sized(&self, id: u32, name: &str, bytes: usize) -> Result<Vec<u8>> {
        query::sized(
            &format!("asking for {name}"),
            "clGetPlatformInfo",
            bytes,
            |room, out, size| {
                // SAFETY: the platform is live, and `out` has `room` bytes.
                unsafe { ffi::clGetPlatformInfo(self.id.as_ptr(), id, room, out, size) }
            },
        )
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
        $device.query_sized(ocl::ffi::$name, stringify!($name), $width).and_then(|raw| {
            $crate::opencl::query::decode(concat!("asking for ", stringify!($name)), $width, &raw)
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

    /// As [`Self::query`], for an answer that should have `bytes` bytes. The driver is not asked
    /// for the size first, which some get wrong. The answer has the length that the driver gave.
    pub fn query_sized(&self, id: u32, name: &str, bytes: usize) -> Result<Vec<u8>> {
        query::sized(&format!("asking for {name}"), "clGetDeviceInfo", bytes, |room, out, size| {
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
            Err(error) if error.is_refusal() => Ok(false),
            answer => Ok(answer? != 0),
        }
    }

    /// A driver that does not say is left to try.
    pub(crate) fn has_compiler(&self) -> bool {
        ask!(self, CL_DEVICE_COMPILER_AVAILABLE, 4) != Ok(0)
    }

    /// A custom device may have fewer than three dimensions, and any device may have more.
    fn max_item_sizes(&self) -> Result<[usize; 3]> {
        let name = "CL_DEVICE_MAX_WORK_ITEM_SIZES";
        let answer = self.query_sized(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES, name, 3 * SIZE_T)?;
        let along = |axis: usize| {
            let bytes = answer.chunks(SIZE_T).nth(axis).unwrap_or_default();
            let size = query::decode(&format!("asking for {name}"), SIZE_T, bytes)?;
            Ok::<_, Error>(size.max(1) as usize)
        };
        Ok([along(0)?, along(1).unwrap_or(1), along(2).unwrap_or(1)])
    }

    /// Only a query that no safe value can stand in for is an error.
    pub(crate) fn limits(&self) -> Result<Limits> {
        let kind = self.kind()?;
        let on_host = matches!(kind, DeviceKind::Cpu | DeviceKind::Simulator);
        let max_item_sizes = self.max_item_sizes()?;
        let max_group_size = ask!(self, CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE_T)? as usize;
        let extensions: Vec<String> =
            ask!(self, CL_DEVICE_EXTENSIONS)?.split_whitespace().map(Into::into).collect();
        let is_embedded = ask!(self, CL_DEVICE_PROFILE).is_ok_and(|name| name.contains("EMBEDDED"));
        Ok(Limits {
            kind,
            shares_host_memory: on_host || self.has_unified_memory()?,
            compute_units: ask!(self, CL_DEVICE_MAX_COMPUTE_UNITS, 4)?.max(1),
            global_bytes: ask!(self, CL_DEVICE_GLOBAL_MEM_SIZE, 8)?,
            max_buffer_bytes: ask!(self, CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8)?,
            local_bytes: ask!(self, CL_DEVICE_LOCAL_MEM_SIZE, 8)?,
            constant_bytes: ask!(self, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 8)?,
            cache_bytes: ask!(self, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 8).unwrap_or(0),
            alignment_bytes: ask!(self, CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4)
                .map_or(SAFE_ALIGNMENT_BYTES, |bits| (bits / 8).max(4)),
            max_group_size: max_group_size.clamp(1, max_item_sizes[0]),
            max_item_sizes,
            has_int64: !is_embedded || extensions.iter().any(|name| name == "cles_khr_int64"),
            has_compiler: self.has_compiler(),
            extensions,
        })
    }
}
