//! Running one launch on the simulator, and on PoCL.

use std::sync::{LazyLock, Mutex};

use clcore::{Device, ImageDescription, Inventory, KernelArg, RawArg, Selector, Session};
use clsim::{Argument, Built, Clang, Ending, Kernel, Launch, Outcome, Settings, Source};

/// The oldest and the newest, whose IR differs the most. They may be the same one.
pub fn clangs() -> &'static [Clang] {
    static FOUND: LazyLock<Vec<Clang>> = LazyLock::new(|| {
        let numbered =
            (14..=40).filter_map(|version| which::which(format!("clang-{version}")).ok());
        let mut found: Vec<_> = numbered.map(|path| Clang { path }).collect();
        if found.is_empty() {
            found.push(Clang::find().expect("run scripts/test"));
        }
        if std::env::var_os("CLSIM_EVERY_CLANG").is_none() && found.len() > 2 {
            found.drain(1..found.len() - 1);
        }
        found
    });
    &FOUND
}

pub fn newest_clang() -> &'static Clang {
    clangs().last().unwrap()
}

pub fn try_build(clang: &Clang, text: &str, options: &str) -> clsim::Result<Built> {
    let options = options.split_whitespace().map(String::from).collect();
    let source = Source { text: format!("#line 1 \"k.cl\"\n{text}"), options, ..Source::default() };
    clang.build(&source, &|| true)
}

pub fn build(clang: &Clang, text: &str, options: &str) -> Built {
    try_build(clang, text, options).unwrap_or_else(|error| panic!("{:?}: {error}", clang.path))
}

pub fn run(kernel: &Kernel, launch: &Launch) -> Outcome {
    kernel.run(launch, Settings::default(), None, &|_| true).unwrap()
}

/// What each buffer and image holds after a launch that must be whole and clean.
pub fn simulate(built: &Built, entry: &str, launch: &Launch) -> Vec<Vec<u8>> {
    let kernel =
        built.kernel(entry).unwrap_or_else(|error| panic!("{}: {error}", built.compiler()));
    let Outcome { ending, faults, written, .. } = run(&kernel, launch);
    assert_eq!((ending, faults), (Ending::Whole, Vec::new()), "{entry} by {}", built.compiler());
    let last = |(written, argument): (Option<Vec<u8>>, &Argument)| match argument {
        Argument::Buffer(first) | Argument::Image(_, first) => {
            Some(written.unwrap_or_else(|| first.clone()))
        }
        _ => None,
    };
    written.into_iter().zip(&launch.arguments).filter_map(last).collect()
}

/// A driver need not be ready for several threads, so they take turns.
pub fn with_pocl<T>(work: impl FnOnce(&Session) -> T) -> T {
    static DEVICE: Mutex<Option<Device>> = Mutex::new(None);
    let mut device = DEVICE.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    let device = device.get_or_insert_with(|| {
        let (inventory, devices) = Inventory::scan().unwrap();
        devices["portable".parse::<Selector>().unwrap().select(&inventory).unwrap()[0].index]
    });
    work(&Session::open(device).unwrap())
}

/// What each buffer holds after the same launch on PoCL. The simulator must have found it clean.
pub fn on_pocl(text: &str, options: &str, entry: &str, launch: &Launch) -> Vec<Vec<u8>> {
    with_pocl(|session| {
        let program = session.build_with(&clcore::Source::new("k.cl", text), options).unwrap();
        on_device(session, &program.kernel(entry).unwrap(), launch)
    })
}

/// An argument, as a driver has it.
enum Given {
    Buffer(clcore::Buffer),
    /// With the size of its data.
    Image(clcore::Image, usize),
    Sampler(clcore::Sampler),
    Raw(RawArg),
}

impl Given {
    fn of(session: &Session, argument: &Argument) -> Self {
        match argument {
            Argument::Value(bytes) => Self::Raw(RawArg::Bytes(bytes.clone())),
            Argument::Local(bytes) => Self::Raw(RawArg::Local(*bytes as usize)),
            Argument::Buffer(bytes) => Self::Buffer(session.upload_as(bytes).unwrap()),
            Argument::SameAs(_) | Argument::Null => panic!("no comparison passes {argument:?}"),
            Argument::Sampler(sampler) => Self::Sampler(session.sampler(sampler.bits()).unwrap()),
            Argument::Image(layout, bytes) => {
                let description = ImageDescription {
                    object_type: layout.shape.code(),
                    format: layout.format.codes(),
                    size: layout.size,
                    pixel_bytes: layout.texel_bytes(),
                    is_writable: true,
                };
                let name = layout.format.to_string();
                // SAFETY: the size of a texel comes from the same format.
                let image = unsafe { session.described_image(description, &name) }.unwrap();
                session.write_image(&image, 0, bytes).unwrap();
                Self::Image(image, bytes.len())
            }
        }
    }

    fn argument(&self) -> &dyn KernelArg {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Image(image, _) => image,
            Self::Sampler(sampler) => sampler,
            Self::Raw(raw) => raw,
        }
    }

    fn contents(&self, session: &Session) -> Option<Vec<u8>> {
        match self {
            Self::Buffer(buffer) => Some(session.download_as(buffer).unwrap()),
            Self::Image(image, length) => {
                let mut bytes = vec![0; *length];
                session.read_image(image, 0, &mut bytes).unwrap();
                Some(bytes)
            }
            Self::Sampler(_) | Self::Raw(_) => None,
        }
    }
}

/// What each buffer and image holds after a launch that the simulator has found clean.
pub fn on_device(session: &Session, kernel: &clcore::Kernel, launch: &Launch) -> Vec<Vec<u8>> {
    let given: Vec<_> = launch.arguments.iter().map(|own| Given::of(session, own)).collect();
    let arguments: Vec<_> = given.iter().map(Given::argument).collect();
    let clsim::Grid { global, local, dimensions, .. } = launch.grid;
    let local = local.map(|size| size as usize);
    let grid = match dimensions {
        1 => clcore::Grid::line(global[0], local[0]),
        2 => clcore::Grid::plane([global[0], global[1]], [local[0], local[1]]),
        _ => clcore::Grid::volume(global, local),
    };
    // SAFETY: the simulator has run this launch, and found no access outside a buffer.
    unsafe { session.launch(kernel, &arguments, grid) }.unwrap();
    given.iter().filter_map(|own| own.contents(session)).collect()
}
