//! A launch's buffers and images on the device, and running the kernel on them.

use std::ops::Range;

use clcore::{Error, Image, ImageDescription, KernelArg, Launched, Result, Sampler, Session};
use clsim::image::Layout;

use super::{
    Array, Binding, Built,
    guarded::{Guarded, Guards},
};
use crate::{
    finding::{Finding, Verdict},
    launch::{
        dump::DumpFile,
        job::{Judged, LaunchEvent, Stage, Stop},
        outputs::Output,
    },
};

pub struct Loaded<'a> {
    built: &'a Built<'a>,
    /// One for each of the kernel's arrays.
    buffers: Vec<Filled<'a>>,
    samplers: Vec<Sampler>,
}

/// One array on the device.
pub struct Filled<'a> {
    session: &'a Session,
    pub array: &'a Array,
    /// If it is an image.
    pub layout: Option<Layout>,
    storage: Storage,
}

enum Storage {
    Buffer(Guarded),
    Image(Image),
}

impl<'a> Loaded<'a> {
    pub fn new(built: &'a Built<'a>, guards: Guards) -> Result<Self> {
        let mut loaded = Self { built, buffers: Vec::new(), samplers: Vec::new() };
        for binding in &built.bindings {
            match binding {
                Binding::Array(array) => loaded.buffers.push(Filled::buffer(built, array, guards)?),
                Binding::Image { layout, texels } => {
                    loaded.buffers.push(Filled::image(built.session, texels, *layout)?);
                }
                Binding::Sampler(sampler) => {
                    loaded.samplers.push(built.session.sampler(sampler.bits())?);
                }
                Binding::Raw(_) => {}
            }
        }
        Ok(loaded)
    }

    /// Its images are among them.
    pub fn buffers(&self) -> &[Filled<'a>] {
        &self.buffers
    }

    /// Launches the kernel, waits for it, and checks any guard bands.
    pub fn run_once(&mut self) -> Judged {
        self.built.sink.emit(LaunchEvent::Reached(Stage::Running));
        self.launch()?;
        self.check_guards()
    }

    /// Queues the kernel on whatever the buffers hold by now.
    pub fn launch(&self) -> Result<Launched> {
        let Built { session, kernel, geometry, bindings, .. } = self.built;
        let mut buffers = self.buffers.iter();
        let mut samplers = self.samplers.iter();
        let mut arguments: Vec<&dyn KernelArg> = Vec::new();
        for binding in bindings {
            arguments.push(match binding {
                Binding::Raw(raw) => raw,
                Binding::Sampler(_) => samplers.next().expect("each sampler has been made"),
                Binding::Array(_) | Binding::Image { .. } => {
                    match &buffers.next().expect("each array has been filled").storage {
                        Storage::Buffer(guarded) => guarded.argument(),
                        Storage::Image(image) => image,
                    }
                }
            });
        }
        // SAFETY: this is a worker, which exists to be lost; `--in-process` gives that up knowingly.
        let launched = unsafe { session.launch(kernel, &arguments, geometry.grid()) };
        let most = kernel.resources().max_group_size;
        launched.map_err(|error| match geometry.items_in_group() > most as u64 {
            true => Error::Unsupported(format!(
                "the device allows this kernel only {most} items in a group ({error}); give a \
                 smaller --local"
            )),
            false => error,
        })
    }

    /// Writes what the buffers hold now. `files` has a place for each parameter.
    pub fn dump(&self, files: &[Option<DumpFile>]) -> Result<()> {
        // A slow or a full disk is not the kernel's doing.
        self.built.sink.emit(LaunchEvent::Reached(Stage::Opening));
        let of_arrays =
            files.iter().zip(&self.built.bindings).filter(|(_, binding)| binding.array().is_some());
        for ((file, _), filled) in of_arrays.zip(&self.buffers) {
            let Some(file) = file else { continue };
            file.write(filled.array.pieces().map(|piece| {
                let mut bytes = Vec::new();
                filled.read(piece, &mut bytes).map(|()| bytes)
            }))?;
        }
        Ok(())
    }

    pub fn outputs(&self) -> Vec<Output<'_>> {
        Vec::from_iter(self.buffers.iter().map(|own| Output {
            array: own.array,
            layout: own.layout,
            read: Box::new(|elements, bytes| own.read(elements, bytes)),
        }))
    }

    /// Waits for the launches so far, and finds fault with one that wrote outside a buffer.
    pub fn check_guards(&self) -> Judged {
        self.built.session.finish()?;
        for filled in &self.buffers {
            let Some(index) = filled.stray_write()? else { continue };
            let Array { name, count, .. } = filled.array;
            let message =
                format!("It wrote {name}[{index}], outside the buffer's {count} elements.");
            let cause = (index >= 0).then(|| {
                format!("a missing test of the index, or a buffer that needs --arg {name}=COUNT")
            });
            return Err(Stop::Fault(Finding {
                cause,
                ..Finding::new(Verdict::OutOfBounds, message)
            }));
        }
        Ok(())
    }
}

impl<'a> Filled<'a> {
    fn buffer(built: &Built<'a>, array: &'a Array, guards: Guards) -> Result<Self> {
        let Built { session, sink, .. } = built;
        let with = |guards| {
            let storage = Storage::Buffer(Guarded::new(session, sink, array, guards)?);
            let filled = Self { session, array, layout: None, storage };
            filled.reset().map(|()| filled)
        };
        let filled = match with(guards) {
            Err(error) if guards == Guards::Around && error.is_refusal() => {
                let note = "The driver has no sub-buffers, so there was no guard band before a \
                            buffer's start.";
                sink.emit(LaunchEvent::Note(note.into()));
                with(Guards::Behind)
            }
            filled => filled,
        };
        filled.map_err(|error| match error.is_about_size() {
            true => Error::Unsupported(format!(
                "the buffer {} does not fit ({error}); give a smaller count with --arg",
                array.name
            )),
            false => error,
        })
    }

    fn image(session: &'a Session, array: &'a Array, layout: Layout) -> Result<Self> {
        // A device without images says so here.
        session.largest_image()?;
        let description = ImageDescription {
            object_type: layout.shape.code(),
            format: layout.format.codes(),
            size: layout.size,
            pixel_bytes: layout.texel_bytes(),
            is_writable: array.is_writable,
        };
        // SAFETY: the size of a texel comes from the same format.
        let image = unsafe { session.described_image(description, &layout.format.to_string()) };
        let filled = image.and_then(|image| {
            let filled =
                Self { session, array, layout: Some(layout), storage: Storage::Image(image) };
            filled.reset().map(|()| filled)
        });
        let name = &array.name;
        filled.map_err(|error| match error {
            Error::Unsupported(why) => {
                Error::Unsupported(format!("{why}; give {name} another format with --arg"))
            }
            // PoCL refuses an image that is too large as if it had none at all.
            error if error.is_about_size() || error.is_refusal() => Error::Unsupported(format!(
                "the image {name} does not fit ({error}); give a smaller size with --arg"
            )),
            error => error,
        })
    }

    /// Gives it the contents that it has before a first launch.
    pub fn reset(&self) -> Result<()> {
        let mut bytes = Vec::new();
        for piece in self.array.pieces() {
            let first = piece.start;
            self.array.initial(piece, &mut bytes)?;
            match &self.storage {
                Storage::Buffer(guarded) => {
                    guarded.write(self.session, self.offset_of(first), &bytes)
                }
                Storage::Image(image) => self.session.write_image(image, first, &bytes),
            }?;
        }
        Ok(())
    }

    /// The first element that is no longer as it was before the first launch.
    pub fn first_changed(&self) -> Result<Option<u64>> {
        let [mut before, mut after] = [Vec::new(), Vec::new()];
        for piece in self.array.pieces() {
            self.array.initial(piece.clone(), &mut before)?;
            self.read(piece.clone(), &mut after)?;
            if before != after {
                let same = before.iter().zip(&after).take_while(|(was, is)| was == is).count();
                return Ok(Some(piece.start + (same / self.array.element.bytes) as u64));
            }
        }
        Ok(None)
    }

    /// Makes `bytes` what these `elements` hold now.
    pub fn read(&self, elements: Range<u64>, bytes: &mut Vec<u8>) -> Result<()> {
        let first = elements.start;
        bytes.resize(self.offset_of(elements.end - first) as usize, 0);
        match &self.storage {
            Storage::Buffer(guarded) => guarded.read(self.session, self.offset_of(first), bytes),
            Storage::Image(image) => self.session.read_image(image, first, bytes),
        }
    }

    fn offset_of(&self, element: u64) -> u64 {
        element * self.array.element.bytes as u64
    }

    /// The index of the changed element that is nearest the buffer's end, or else its start.
    pub fn stray_write(&self) -> Result<Option<i64>> {
        let Storage::Buffer(guarded) = &self.storage else { return Ok(None) };
        let offset = guarded.stray_write(self.session)?;
        Ok(offset.map(|offset| offset.div_euclid(self.array.element.bytes as i64)))
    }
}
