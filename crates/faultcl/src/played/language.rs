//! Fitting PoCL's OpenCL C to a played device: its version, and the types that it lacks.

use std::ffi::{CStr, CString};

use super::profile::Device;
use crate::{
    call::{Call, beneath},
    compiler::create_behind,
};

/// Answers a `clBuildProgram` call with options that PoCL can follow.
pub fn build(device: &Device, call: &Call) -> Option<usize> {
    const OPTIONS: usize = 3;
    if call.args[OPTIONS] == 0 {
        return None;
    }
    // SAFETY: OpenCL requires options that are not null to end in a NUL.
    let asked = unsafe { CStr::from_ptr(call.args[OPTIONS] as *const _) }.to_str().ok()?;
    // A simulator is asked not to optimise, which makes PoCL 6 abort on some kernels.
    let mut options = asked.replace("-cl-opt-disable", "");
    // PoCL 3 lacks the generic address space, so it has the atomics of 2.0 only in its 3.0.
    if device.property("CL_DEVICE_OPENCL_C_VERSION").as_str()?.starts_with("OpenCL C 2.0") {
        options = options.replace("-cl-std=CL2.0", "-cl-std=CL3.0");
    }
    let options = CString::new(options).ok()?;
    let mut args = call.args.to_vec();
    args[OPTIONS] = options.as_ptr() as usize;
    Some(beneath(call.name, &args))
}

/// Makes the program of a `clCreateProgramWithSource` call, behind the device's preamble.
pub fn create_program(device: &Device, call: &Call) -> usize {
    create_behind(call, |source| preamble(device, source))
}

/// A missing type becomes a macro for a name that does not exist, so that only its use is an error.
fn preamble(device: &Device, source: &str) -> String {
    let has = |extension| device.lists("CL_DEVICE_EXTENSIONS", extension);
    let mut lines = Vec::new();
    let mut remove = |feature_macros: &[&str], types: Vec<String>| {
        // A source that is left as it was is found in PoCL's cache, whichever device built it.
        let mut names = types.iter().map(String::as_str).chain(feature_macros.iter().copied());
        if !names.any(|name| source.contains(name)) {
            return;
        }
        lines.extend(feature_macros.iter().map(|name| format!("#undef {name}\n")));
        lines
            .extend(types.iter().map(|name| format!("#define {name} this_device_has_no_{name}\n")));
    };
    if !has("cl_khr_fp64") {
        remove(&["cl_khr_fp64", "__opencl_c_fp64"], with_vectors(&["double"]));
    }
    if device.property("CL_DEVICE_PROFILE") == "EMBEDDED_PROFILE" && !has("cles_khr_int64") {
        remove(&["cles_khr_int64", "__opencl_c_int64"], with_vectors(&["long", "ulong"]));
    }
    if device.property("CL_DEVICE_IMAGE_SUPPORT") == false {
        let types = ["image1d_t", "image2d_t", "image3d_t", "sampler_t"];
        remove(&["__IMAGE_SUPPORT__", "__opencl_c_images"], types.map(Into::into).into());
    }
    if !lines.is_empty() {
        lines.push("#line 1\n".into());
    }
    lines.concat()
}

fn with_vectors(scalars: &[&str]) -> Vec<String> {
    let widths = ["", "2", "3", "4", "8", "16"];
    scalars.iter().flat_map(|scalar| widths.map(|width| format!("{scalar}{width}"))).collect()
}
