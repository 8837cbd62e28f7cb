//! Two-dimensional images of 32-bit words, which only kernels write and read.

use std::ptr;

use ocl::{core, ffi};

use super::{
    device::ask,
    query::{self, SIZE_T},
};
use crate::{DeviceKind, Error, Result, Session};

/// For a driver that does not say. Even the embedded profile promises this many pixels.
const SAFE_SIDE: u64 = 2048;

/// An `image2d_t` on the device, for `read_imageui` and `write_imageui`. It is released when dropped.
#[derive(Debug)]
pub struct Image {
    pub(crate) handle: core::Mem,
}

/// What each pixel of an [`Image`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pixel {
    /// One `uint`, which OpenCL 1.2 leaves optional.
    Uint,
    /// Four of them, which every device with images has.
    Uint4,
}

impl Session {
    /// The greatest width and height of an image, in pixels. A device without images gives
    /// [`Error::Unsupported`].
    pub fn largest_image(&self) -> Result<[u64; 2]> {
        let none = || Error::Unsupported("the device has no images".into());
        let or_else = |answer: Result<u64>, assumed| match answer {
            Err(error) if error.is_refusal() => Ok(assumed),
            answer => answer,
        };
        if or_else(ask!(self.device, CL_DEVICE_IMAGE_SUPPORT, 4), 0)? == 0 {
            return Err(none());
        }
        let sides = [
            or_else(ask!(self.device, CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE_T), SAFE_SIDE)?,
            or_else(ask!(self.device, CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE_T), SAFE_SIDE)?,
        ];
        if sides.contains(&0) { Err(none()) } else { Ok(sides) }
    }

    /// Creates an image whose contents are undefined. A `pixel` that the device lacks gives
    /// [`Error::Unsupported`]. As with a buffer, many drivers refuse its size only when it is used.
    pub fn image(&self, [width, height]: [u64; 2], pixel: Pixel) -> Result<Image> {
        let (image_channel_order, channels) = match pixel {
            Pixel::Uint => (ffi::CL_R, "one 32-bit channel"),
            Pixel::Uint4 => (ffi::CL_RGBA, "four 32-bit channels"),
        };
        let format = ffi::cl_image_format {
            image_channel_order,
            image_channel_data_type: ffi::CL_UNSIGNED_INT32,
        };
        let side = |pixels| usize::try_from(pixels).unwrap_or(usize::MAX);
        let description = ffi::cl_image_desc {
            image_type: ffi::CL_MEM_OBJECT_IMAGE2D,
            image_width: side(width),
            image_height: side(height),
            image_depth: 1,
            image_array_size: 1,
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: ptr::null_mut(),
        };
        let mut code = 0;
        // SAFETY: the context is live, both structs outlive the call, and no host memory is lent.
        let raw = unsafe {
            ffi::clCreateImage(
                self.context.as_ptr(),
                ffi::CL_MEM_READ_WRITE,
                &format,
                &description,
                ptr::null_mut(),
                &mut code,
            )
        };
        // Drivers differ in the code with which they decline a format.
        if matches!(
            code,
            ffi::CL_IMAGE_FORMAT_NOT_SUPPORTED | ffi::CL_INVALID_IMAGE_FORMAT_DESCRIPTOR
        ) {
            return Err(Error::Unsupported(format!("the device has no images of {channels}")));
        }
        let doing = format!("creating an image of {width} by {height} pixels");
        query::check(&doing, "clCreateImage", code)?;
        if raw.is_null() {
            return Err(Error::Malformed(format!("{doing}: clCreateImage gave no image")));
        }
        // SAFETY: the driver has just made this object, and nothing else owns it.
        let handle = unsafe { core::Mem::from_raw_create_ptr(raw) };
        if self.limits().kind == DeviceKind::Simulator {
            // As with buffers, Oclgrind would misjudge whatever reused this address.
            std::mem::forget(handle.clone());
        }
        Ok(Image { handle })
    }
}
