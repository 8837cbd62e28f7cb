//! Device memory, and copying values to and from it.
//!
//! The methods that end in `_as` take any plain type. Their twins without it take `u32` words, so
//! that a literal such as `&[1, 2]` needs no annotation.

use std::{
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use bytemuck::Pod;
use ocl::core::{self, Event, MapFlags, MemFlags};

use crate::{DeviceKind, Error, Result, Session, units};

/// A buffer on the device, released when dropped.
#[derive(Debug)]
pub struct Buffer {
    pub(crate) handle: core::Mem,
    bytes: u64,
}

impl Buffer {
    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// A buffer that is `bytes` of this one, from `start`, which must be a multiple of
    /// [`Limits::alignment_bytes`](crate::Limits::alignment_bytes).
    pub fn window(&self, start: u64, bytes: u64) -> Result<Self> {
        let region = core::BufferRegion::<u8>::new(start as usize, bytes as usize);
        let handle = core::create_sub_buffer(&self.handle, MemFlags::READ_WRITE, &region).map_err(
            |error| Error::from_ocl("creating part of a buffer", "clCreateSubBuffer", error),
        )?;
        Ok(Self { handle, bytes })
    }
}

/// What a [`Mapping`] is for, which decides what the driver copies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// The device's contents come to the host.
    Read,
    /// The host replaces the contents, which start undefined.
    Overwrite,
}

/// A buffer's values in the host's address space, until dropped.
#[derive(Debug)]
pub struct Mapping<'a, T = u32> {
    session: &'a Session,
    buffer: &'a Buffer,
    memory: core::MemMap<u8>,
    bytes: usize,
    mapped: bool,
    values: PhantomData<T>,
}

impl Session {
    /// Creates a buffer. Many drivers refuse only when it is first used.
    pub fn buffer(&self, bytes: u64) -> Result<Buffer> {
        self.create(bytes, MemFlags::READ_WRITE)
    }

    /// Creates a buffer in host memory that the device can reach directly.
    pub fn pinned_buffer(&self, bytes: u64) -> Result<Buffer> {
        self.create(bytes, MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR)
    }

    fn create(&self, bytes: u64, flags: MemFlags) -> Result<Buffer> {
        let doing = || format!("creating a buffer of {}", units::decimal(bytes));
        let length = usize::try_from(bytes).map_err(|_| {
            Error::call(doing(), "clCreateBuffer", ocl::ffi::CL_INVALID_BUFFER_SIZE)
        })?;
        // SAFETY: no host memory is lent to the driver.
        let handle = unsafe { core::create_buffer::<_, u8>(&self.context, flags, length, None) }
            .map_err(|error| Error::from_ocl(doing(), "clCreateBuffer", error))?;
        if self.limits().kind == DeviceKind::Simulator {
            // Oclgrind reports uninitialised values in a buffer that reuses a smaller one's
            // address, so its few small buffers are never released.
            std::mem::forget(handle.clone());
        }
        Ok(Buffer { handle, bytes })
    }

    /// Creates a buffer that holds `values`.
    pub fn upload_as<T: Pod>(&self, values: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(values) as u64)?;
        self.write_as(&buffer, 0, values)?;
        Ok(buffer)
    }

    /// As many whole values as `buffer` holds.
    pub fn download_as<T: Pod>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); buffer.bytes as usize / size_of::<T>().max(1)];
        self.read_as(buffer, 0, &mut values)?;
        Ok(values)
    }

    /// Copies `values` into `buffer`, from its value number `first`, and waits.
    pub fn write_as<T: Pod>(&self, buffer: &Buffer, first: usize, values: &[T]) -> Result<()> {
        // SAFETY: the call blocks, so `values` outlives it, and the driver checks the range.
        self.waited(unsafe {
            core::enqueue_write_buffer(
                &self.queue,
                &buffer.handle,
                true,
                first.saturating_mul(size_of::<T>()),
                bytemuck::cast_slice::<T, u8>(values),
                None::<Event>,
                None::<&mut Event>,
            )
        })
        .map_err(|error| Error::from_ocl("copying to the device", "clEnqueueWriteBuffer", error))
    }

    /// Fills `values` from `buffer`, from its value number `first`, and waits.
    pub fn read_as<T: Pod>(&self, buffer: &Buffer, first: usize, values: &mut [T]) -> Result<()> {
        // SAFETY: the call blocks, so `values` outlives it, and the driver checks the range.
        self.waited(unsafe {
            core::enqueue_read_buffer(
                &self.queue,
                &buffer.handle,
                true,
                first.saturating_mul(size_of::<T>()),
                bytemuck::cast_slice_mut::<T, u8>(values),
                None::<Event>,
                None::<&mut Event>,
            )
        })
        .map_err(|error| Error::from_ocl("copying from the device", "clEnqueueReadBuffer", error))
    }

    /// Copies `outgoing` to the start of `target` while it fills `incoming` from the start of
    /// `source`, and waits for both. The copies are on two queues, so a device may overlap them.
    /// If the two buffers share memory, it is undefined which of its contents are read.
    pub fn write_while_reading<T: Pod>(
        &self,
        target: &Buffer,
        outgoing: &[T],
        source: &Buffer,
        incoming: &mut [T],
    ) -> Result<()> {
        let failed = |call, error| Error::from_ocl("copying to the device", call, error);
        let queue = self.second_queue()?;
        // The second queue knows nothing of what the first has still to do with `target`.
        self.finish()?;
        let mut write = Event::null();
        // SAFETY: every path below waits for the copy, so `outgoing` outlives it, and the driver
        // checks the range.
        unsafe {
            core::enqueue_write_buffer(
                queue,
                &target.handle,
                false,
                0,
                bytemuck::cast_slice::<T, u8>(outgoing),
                None::<Event>,
                Some(&mut write),
            )
        }
        .map_err(|error| failed("clEnqueueWriteBuffer", error))?;
        // Without a flush, a driver may hold the write back until the read is over.
        let read = core::flush(queue)
            .map_err(|error| failed("clFlush", error))
            .and_then(|()| self.read_as(source, 0, incoming));
        // Mesa 22.3's `clFinish` does not wait for what has been flushed already.
        let arrived =
            core::wait_for_event(&write).map_err(|error| failed("clWaitForEvents", error));
        // A wait that fails may not have waited, so it is repeated before `outgoing` is let go.
        let written = core::finish(queue).inspect_err(|_| _ = core::finish(queue));
        read.and(arrived).and(written.map_err(|error| failed("clFinish", error)))
    }

    /// Maps the first `count` values of `buffer`, and waits.
    ///
    /// # Safety
    ///
    /// Until the mapping ends, nothing else may use that memory: no kernel, copy or other
    /// mapping, through this buffer or a [window](Buffer::window) on it.
    pub unsafe fn map_as<'a, T: Pod>(
        &'a self,
        buffer: &'a Buffer,
        count: usize,
        access: Access,
    ) -> Result<Mapping<'a, T>> {
        let flags = match access {
            Access::Read => MapFlags::READ,
            Access::Overwrite => MapFlags::WRITE_INVALIDATE_REGION,
        };
        let bytes = count.saturating_mul(size_of::<T>());
        // SAFETY: the call blocks, the driver checks the range, and the caller vouches for the rest.
        let memory = self
            .waited(unsafe {
                core::enqueue_map_buffer(
                    &self.queue,
                    &buffer.handle,
                    true,
                    flags,
                    0,
                    bytes,
                    None::<Event>,
                    None::<&mut Event>,
                )
            })
            .map_err(|error| Error::from_ocl("mapping a buffer", "clEnqueueMapBuffer", error))?;
        Ok(Mapping { session: self, buffer, memory, bytes, mapped: true, values: PhantomData })
    }

    /// [`Session::upload_as`] for words.
    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        self.upload_as(words)
    }

    /// [`Session::download_as`] for words.
    pub fn download(&self, buffer: &Buffer) -> Result<Vec<u32>> {
        self.download_as(buffer)
    }

    /// [`Session::write_as`] for words.
    pub fn write(&self, buffer: &Buffer, first: usize, words: &[u32]) -> Result<()> {
        self.write_as(buffer, first, words)
    }

    /// [`Session::read_as`] for words.
    pub fn read(&self, buffer: &Buffer, first: usize, words: &mut [u32]) -> Result<()> {
        self.read_as(buffer, first, words)
    }

    /// [`Session::map_as`] for words.
    ///
    /// # Safety
    ///
    /// As for [`Session::map_as`].
    pub unsafe fn map<'a>(
        &'a self,
        buffer: &'a Buffer,
        words: usize,
        access: Access,
    ) -> Result<Mapping<'a>> {
        // SAFETY: passed on to the caller.
        unsafe { self.map_as(buffer, words, access) }
    }
}

impl<T> Mapping<'_, T> {
    /// Ends the mapping and waits. Dropping it does the same, but hides an error.
    pub fn unmap(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        if std::mem::take(&mut self.mapped) {
            core::enqueue_unmap_mem_object(
                &self.session.queue,
                &self.buffer.handle,
                &self.memory,
                None::<Event>,
                None::<&mut Event>,
            )
            .map_err(|error| {
                Error::from_ocl("unmapping a buffer", "clEnqueueUnmapMemObject", error)
            })?;
            self.session.finish()?;
        }
        Ok(())
    }
}

impl<T: Pod> Deref for Mapping<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the driver mapped this many bytes, and they stay mapped while `self` lives.
        bytemuck::cast_slice(unsafe { self.memory.as_slice(self.bytes) })
    }
}

impl<T: Pod> DerefMut for Mapping<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`; the caller of `map_as` promised that nothing else uses them.
        bytemuck::cast_slice_mut(unsafe { self.memory.as_slice_mut(self.bytes) })
    }
}

impl<T> Drop for Mapping<'_, T> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
