//! Holding a played device to its limits, with the codes that the specification gives.

use std::{collections::BTreeMap, sync::Mutex};

use super::{
    cast::{Cast, DeviceRole},
    language,
    profile::Device,
};
use crate::{
    call::{CL_INVALID_BUFFER_SIZE, CL_INVALID_WORK_GROUP_SIZE, Call, beneath, load, store},
    queries,
};

const CL_DEVICE_NOT_AVAILABLE: usize = -2isize as usize;
const CL_COMPILER_NOT_AVAILABLE: usize = -3isize as usize;
const CL_MEM_OBJECT_ALLOCATION_FAILURE: usize = -4isize as usize;
const CL_OUT_OF_RESOURCES: usize = -5isize as usize;
const CL_MISALIGNED_SUB_BUFFER_OFFSET: usize = -13isize as usize;
const CL_KERNEL_ARG_INFO_NOT_AVAILABLE: usize = -19isize as usize;
const CL_INVALID_QUEUE_PROPERTIES: usize = -35isize as usize;
const CL_INVALID_WORK_ITEM_SIZE: usize = -55isize as usize;
const CL_INVALID_OPERATION: usize = -59isize as usize;

const CL_CONTEXT_PLATFORM: usize = 0x1084;
const CL_KERNEL_ARG_ADDRESS_QUALIFIER: usize = 0x1196;
const CL_KERNEL_ARG_ADDRESS_CONSTANT: u32 = 0x119D;
const CL_KERNEL_WORK_GROUP_SIZE: u32 = 0x11B0;
const CL_KERNEL_LOCAL_MEM_SIZE: usize = 0x11B2;

/// The properties of a queue, by their bits.
const QUEUE_PROPERTIES: [&str; 2] =
    ["CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "CL_QUEUE_PROFILING_ENABLE"];

struct Buffer {
    bytes: usize,
    /// The application's references, and one for each sub-buffer.
    references: usize,
    parent: Option<usize>,
}

struct Objects {
    /// The device of each context, queue, program, kernel, buffer and event. A handle that the
    /// driver uses again takes the place of the old one.
    owners: BTreeMap<usize, &'static DeviceRole>,
    buffers: BTreeMap<usize, Buffer>,
    /// The memory in use, by the device's handle.
    used_bytes: BTreeMap<usize, usize>,
    /// For each kernel, the size of each `__constant` buffer, by the argument's index.
    constants: BTreeMap<usize, BTreeMap<u32, usize>>,
}

static OBJECTS: Mutex<Objects> = Mutex::new(Objects {
    owners: BTreeMap::new(),
    buffers: BTreeMap::new(),
    used_bytes: BTreeMap::new(),
    constants: BTreeMap::new(),
});

/// The call's result, or `None` if it has still to go to the driver.
pub fn intercept(cast: &'static Cast, call: &Call) -> Option<usize> {
    let mut objects = OBJECTS.lock().expect("no hook panics");
    let device = match call.name {
        "clCreateContext" => cast.device(load(call.args[2]))?,
        _ => objects.owners.get(&call.args[0])?,
    };
    if let Some(code) = objects.refusal(device, call) {
        return Some(call.fail(code));
    }
    let result = match call.name {
        "clCreateContext" => create_context(cast, call),
        "clCreateProgramWithSource" => language::create_program(&device.profile, call),
        "clGetKernelWorkGroupInfo" if call.args[2] as u32 == CL_KERNEL_WORK_GROUP_SIZE => {
            call.answer(&device.profile.kernel_group_limit().to_ne_bytes())
        }
        "clGetEventProfilingInfo" => time_in_ticks(&device.profile, call),
        "clCreateCommandQueue"
        | "clCreateKernel"
        | "clCreateBuffer"
        | "clCreateSubBuffer"
        | "clRetainMemObject"
        | "clReleaseMemObject"
        | "clSetKernelArg"
        | "clEnqueueNDRangeKernel" => call.forward(),
        // Whatever may wait goes to the driver without the lock.
        "clBuildProgram" => {
            drop(objects);
            return language::build(&device.profile, call);
        }
        _ => return None,
    };
    objects.record(device, call, result);
    Some(result)
}

impl Objects {
    /// The code with which the device would refuse the call.
    fn refusal(&self, device: &DeviceRole, call: &Call) -> Option<usize> {
        let args = call.args;
        let profile = &device.profile;
        let lacks = |name| profile.property(name) == false;
        match call.name {
            "clCreateContext" if lacks("CL_DEVICE_AVAILABLE") => Some(CL_DEVICE_NOT_AVAILABLE),
            "clCreateCommandQueue" => {
                let is_unsupported = |(bit, name): (usize, &&str)| {
                    args[2] >> bit & 1 == 1 && !profile.lists("CL_DEVICE_QUEUE_PROPERTIES", name)
                };
                let is_refused = QUEUE_PROPERTIES.iter().enumerate().any(is_unsupported);
                is_refused.then_some(CL_INVALID_QUEUE_PROPERTIES)
            }
            "clBuildProgram" if lacks("CL_DEVICE_COMPILER_AVAILABLE") => {
                Some(CL_COMPILER_NOT_AVAILABLE)
            }
            "clGetKernelArgInfo" if !profile.has_argument_info() => {
                Some(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)
            }
            "clCreateImage" if lacks("CL_DEVICE_IMAGE_SUPPORT") => Some(CL_INVALID_OPERATION),
            "clCreateBuffer" if args[2] > profile.limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE") => {
                Some(CL_INVALID_BUFFER_SIZE)
            }
            "clCreateBuffer" => {
                let used = self.used_bytes.get(&device.handle).unwrap_or(&0);
                let room = profile.limit("CL_DEVICE_GLOBAL_MEM_SIZE") - used;
                (args[2] > room).then_some(CL_MEM_OBJECT_ALLOCATION_FAILURE)
            }
            "clCreateSubBuffer" => {
                let alignment_bits = profile.property("CL_DEVICE_MEM_BASE_ADDR_ALIGN").as_u64()?;
                let origin: u64 = load(args[3]);
                let is_aligned = origin.is_multiple_of((alignment_bits / 8).max(1));
                (!is_aligned).then_some(CL_MISALIGNED_SUB_BUFFER_OFFSET)
            }
            "clEnqueueNDRangeKernel" => {
                group_refusal(profile, call).or_else(|| self.memory_refusal(device, args[1]))
            }
            _ => None,
        }
    }

    /// Refuses a kernel that needs more local or constant memory than there is.
    fn memory_refusal(&self, device: &DeviceRole, kernel: usize) -> Option<usize> {
        let mut local_bytes = 0usize;
        let out = &raw mut local_bytes as usize;
        let query = [kernel, device.handle, CL_KERNEL_LOCAL_MEM_SIZE, 8, out, 0];
        let query = Call { name: "clGetKernelWorkGroupInfo", args: &query };
        // PoCL 6 always says 0, so a test may give the figure with the rule `kernel-local`.
        queries::intercept(&query).unwrap_or_else(|| query.forward());
        let constants = self.constants.get(&kernel)?;
        let limit = |name| device.profile.limit(name);
        let fits = local_bytes <= limit("CL_DEVICE_LOCAL_MEM_SIZE")
            && constants.len() <= limit("CL_DEVICE_MAX_CONSTANT_ARGS")
            && constants.values().all(|&size| size <= limit("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"));
        (!fits).then_some(CL_OUT_OF_RESOURCES)
    }

    /// Keeps account of a call that the driver has answered with `result`.
    fn record(&mut self, device: &'static DeviceRole, call: &Call, result: usize) {
        let args = call.args;
        let creates = call.name.starts_with("clCreate");
        let succeeded = if creates { result != 0 } else { result as i32 == 0 };
        if !succeeded {
            return;
        }
        if creates {
            self.owners.insert(result, device);
        }
        match call.name {
            "clCreateBuffer" => {
                self.buffers.insert(result, Buffer { bytes: args[2], references: 1, parent: None });
                *self.used_bytes.entry(device.handle).or_default() += args[2];
            }
            "clCreateSubBuffer" => {
                let [_origin, bytes]: [usize; 2] = load(args[3]);
                self.buffers.insert(result, Buffer { bytes, references: 1, parent: Some(args[0]) });
                self.retain(args[0]);
            }
            "clRetainMemObject" => self.retain(args[0]),
            "clReleaseMemObject" => self.release(device, args[0]),
            "clCreateKernel" => _ = self.constants.insert(result, BTreeMap::new()),
            "clSetKernelArg" if args[3] != 0 && is_constant(args[0], args[1]) => {
                let bytes = self.buffers.get(&load(args[3])).map_or(0, |buffer| buffer.bytes);
                self.constants.entry(args[0]).or_default().insert(args[1] as u32, bytes);
            }
            "clEnqueueNDRangeKernel" if args[8] != 0 => {
                self.owners.insert(load(args[8]), device);
            }
            _ => {}
        }
    }

    fn retain(&mut self, handle: usize) {
        self.buffers.entry(handle).and_modify(|buffer| buffer.references += 1);
    }

    fn release(&mut self, device: &DeviceRole, handle: usize) {
        let Some(mut buffer) = self.buffers.remove(&handle) else { return };
        buffer.references -= 1;
        if buffer.references > 0 {
            self.buffers.insert(handle, buffer);
        } else if let Some(parent) = buffer.parent {
            self.release(device, parent);
        } else {
            *self.used_bytes.entry(device.handle).or_default() -= buffer.bytes;
        }
    }
}

/// PoCL knows only its own platform, so that takes the place of the call's properties.
fn create_context(cast: &Cast, call: &Call) -> usize {
    let properties = [CL_CONTEXT_PLATFORM, cast.pocl, 0];
    beneath(call.name, &[&[properties.as_ptr() as usize], &call.args[1..]].concat())
}

fn group_refusal(profile: &Device, launch: &Call) -> Option<usize> {
    let sizes = launch.args[5];
    if sizes == 0 {
        return None;
    }
    let dimensions = launch.args[2] as u32 as usize;
    let group: Vec<usize> = (0..dimensions).map(|axis| load(sizes + 8 * axis)).collect();
    if group.iter().product::<usize>() > profile.kernel_group_limit() {
        return Some(CL_INVALID_WORK_GROUP_SIZE);
    }
    let is_too_long = |axis: usize| group[axis] > profile.item_limit(axis);
    (0..dimensions).any(is_too_long).then_some(CL_INVALID_WORK_ITEM_SIZE)
}

fn is_constant(kernel: usize, index: usize) -> bool {
    let mut space = 0u32;
    let out = &raw mut space as usize;
    beneath("clGetKernelArgInfo", &[kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, out, 0]);
    space == CL_KERNEL_ARG_ADDRESS_CONSTANT
}

/// Answers `clGetEventProfilingInfo` with the time of the timer's last tick.
fn time_in_ticks(profile: &Device, call: &Call) -> usize {
    let code = call.forward();
    let out = call.args[3];
    if code as i32 == 0 && out != 0 {
        let tick = profile.property("CL_DEVICE_PROFILING_TIMER_RESOLUTION").as_u64().unwrap_or(1);
        let time: u64 = load(out);
        store(out, time - time % tick.max(1));
    }
    code
}
