//! Device memory, and copying 32-bit words to and from it.

use std::ops::{Deref, DerefMut};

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

/// A buffer's words in the host's address space, until dropped.
#[derive(Debug)]
pub struct Mapping<'a> {
    session: &'a Session,
    buffer: &'a Buffer,
    memory: core::MemMap<u32>,
    words: usize,
    mapped: bool,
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
        let length =
            usize::try_from(bytes).map_err(|_| Error::call(doing(), "clCreateBuffer", -61))?;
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

    /// Creates a buffer that holds `words`.
    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let buffer = self.buffer(size_of_val(words) as u64)?;
        self.write(&buffer, 0, words)?;
        Ok(buffer)
    }

    /// All of a buffer's words.
    pub fn download(&self, buffer: &Buffer) -> Result<Vec<u32>> {
        let mut words = vec![0; (buffer.bytes / 4) as usize];
        self.read(buffer, 0, &mut words)?;
        Ok(words)
    }

    /// Copies `words` into `buffer`, from its word number `first`, and waits.
    pub fn write(&self, buffer: &Buffer, first: usize, words: &[u32]) -> Result<()> {
        // SAFETY: the call blocks, so `words` outlives it, and the driver checks the range.
        unsafe {
            core::enqueue_write_buffer(
                &self.queue,
                &buffer.handle,
                true,
                first,
                words,
                None::<Event>,
                None::<&mut Event>,
            )
        }
        .map_err(|error| Error::from_ocl("copying to the device", "clEnqueueWriteBuffer", error))
    }

    /// Fills `words` from `buffer`, from its word number `first`, and waits.
    pub fn read(&self, buffer: &Buffer, first: usize, words: &mut [u32]) -> Result<()> {
        // SAFETY: the call blocks, so `words` outlives it, and the driver checks the range.
        unsafe {
            core::enqueue_read_buffer(
                &self.queue,
                &buffer.handle,
                true,
                first,
                words,
                None::<Event>,
                None::<&mut Event>,
            )
        }
        .map_err(|error| Error::from_ocl("copying from the device", "clEnqueueReadBuffer", error))
    }

    /// Maps the first `words` words of `buffer`, and waits.
    ///
    /// # Safety
    ///
    /// Until the mapping ends, nothing else may use that memory: no kernel, copy or other
    /// mapping, through this buffer or a [window](Buffer::window) on it.
    pub unsafe fn map<'a>(
        &'a self,
        buffer: &'a Buffer,
        words: usize,
        access: Access,
    ) -> Result<Mapping<'a>> {
        let flags = match access {
            Access::Read => MapFlags::READ,
            Access::Overwrite => MapFlags::WRITE_INVALIDATE_REGION,
        };
        // SAFETY: the call blocks, the driver checks the range, and the caller vouches for the rest.
        let memory = unsafe {
            core::enqueue_map_buffer(
                &self.queue,
                &buffer.handle,
                true,
                flags,
                0,
                words,
                None::<Event>,
                None::<&mut Event>,
            )
        }
        .map_err(|error| Error::from_ocl("mapping a buffer", "clEnqueueMapBuffer", error))?;
        Ok(Mapping { session: self, buffer, memory, words, mapped: true })
    }
}

impl Mapping<'_> {
    /// Ends the mapping and waits. Dropping it does the same, but hides an error.
    pub fn unmap(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        if std::mem::take(&mut self.mapped) {
            let (queue, buffer) = (&self.session.queue, &self.buffer.handle);
            core::enqueue_unmap_mem_object(
                queue,
                buffer,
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

impl Deref for Mapping<'_> {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        // SAFETY: the driver mapped this many words, and they stay mapped while `self` lives.
        unsafe { self.memory.as_slice(self.words) }
    }
}

impl DerefMut for Mapping<'_> {
    fn deref_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `deref`; the caller of `map` promised that nothing else uses them.
        unsafe { self.memory.as_slice_mut(self.words) }
    }
}

impl Drop for Mapping<'_> {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
