//! The devices that `faultcl` plays over PoCL, from the profiles in `crates/faultcl/profiles`.

use std::{env, fs, path::Path};

use serde_json::Value;

use crate::{Outcome, Run, repository};

/// A saved result of `devinfo --json`, to be played.
#[derive(Clone)]
pub struct Profile {
    /// The whole file.
    pub document: Value,
}

/// Makes a test for each played device, which calls `$check` with its [`Profile`].
/// An attribute may follow, such as `ignore`.
///
/// | profile | what it tries |
/// |---|---|
/// | `amd-apu` | shared memory; OpenCL 1.2 |
/// | `apple-cpu` | work-item sizes of 1024, 1, 1; kernels held to 128 |
/// | `apple-m1` | no doubles; no cache is reported; sub-buffers aligned to 4 KiB |
/// | `arc` | no doubles; a quarter of the memory in one buffer; 512 compute units |
/// | `intel-uhd` | shared memory; a timer that ticks every 83 ns |
/// | `mali` | no doubles; kernels held to a quarter of the device's work-group |
/// | `mi300x` | 304 compute units; four cards with one PCI address |
/// | `pi-5` | no profiling queue; no argument information; a clock of 0 MHz |
/// | `pi-zero` | no 64-bit integers; work-groups of 12; no images |
/// | `radeon` | work-groups of 256; a 32 KiB cache is reported |
#[macro_export]
macro_rules! on_every_played_device {
    ($check:ident $(, $attribute:meta)?) => {
        $crate::on_every_played_device! {
            $check [$($attribute)?]: amd_apu apple_cpu apple_m1 arc intel_uhd mali mi300x pi_5 pi_zero radeon
        }
    };
    ($check:ident $attributes:tt: $($device:ident)*) => {
        mod $check {
            $($crate::on_every_played_device! { @one $check $attributes $device })*
        }
    };
    (@one $check:ident [$($attribute:meta)?] $device:ident) => {
        #[test]
        $(#[$attribute])?
        fn $device() {
            let name = stringify!($device).replace('_', "-");
            super::$check(&$crate::played::Profile::named(&name));
        }
    };
}

impl Profile {
    /// The profile `name`.json.
    pub fn named(name: &str) -> Self {
        Self::read(&repository(&format!("crates/faultcl/profiles/{name}.json")))
    }

    /// What Oclgrind answers. The tools give a simulator a GPU's kernels, at tiny sizes.
    pub fn simulator() -> Self {
        Self::read(&repository("crates/faultcl/saved/oclgrind.json"))
    }

    /// Any saved result.
    pub fn read(file: &Path) -> Self {
        Self { document: serde_json::from_slice(&fs::read(file).unwrap()).unwrap() }
    }

    /// A property of its first device.
    pub fn property(&self, name: &str) -> &Value {
        &self.document["results"][0]["properties"][name]
    }

    /// A property that must be a number.
    pub fn number(&self, name: &str) -> u64 {
        self.property(name).as_u64().unwrap_or_else(|| panic!("the profile has no {name}"))
    }

    /// Whether the list or bit field `name` holds `word`.
    pub fn lists(&self, name: &str, word: &str) -> bool {
        self.property(name).as_array().is_some_and(|words| words.contains(&word.into()))
    }

    /// Whether its kernels may use `long`.
    pub fn has_int64(&self) -> bool {
        self.property("CL_DEVICE_PROFILE") == "FULL_PROFILE"
            || self.lists("CL_DEVICE_EXTENSIONS", "cles_khr_int64")
    }

    /// The same, with one property of its first device changed.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.document["results"][0]["properties"][name] = value.into();
        self
    }

    /// The same platform, with its first device `count` times over.
    pub fn times(mut self, count: usize) -> Self {
        self.document["results"] = vec![self.document["results"][0].clone(); count].into();
        self
    }

    /// The result of a run that succeeded on this device, and not on PoCL's own.
    #[track_caller]
    pub fn result_of(&self, outcome: &Outcome) -> Value {
        let result = outcome.exits(0).result();
        let is_played = result["device"]["name"] == *self.property("CL_DEVICE_NAME");
        outcome.ensure(is_played, "the device was not played");
        result
    }
}

impl Run {
    /// The only devices are those of `profiles`, in that order.
    pub fn playing(mut self, profiles: &[&Profile]) -> Self {
        let mut files = Vec::new();
        let mut devices = 0;
        for (index, profile) in profiles.iter().enumerate() {
            let name = format!("played-{index}.json");
            files.push(self.path(&name));
            devices += profile.document["results"].as_array().map_or(0, Vec::len);
            self = self.file(&name, profile.document.to_string());
        }
        self.env("PLAY", env::join_paths(files).unwrap())
            .env("POCL_DEVICES", vec!["pthread"; devices].join(" "))
            // Or PoCL would compile each kernel anew for each device's size of work-group.
            .env("POCL_WORK_GROUP_SPECIALIZATION", "0")
            .env("OPENCL_LAYERS", crate::faultcl())
    }

    /// Two platforms: what PoCL 3.1 answers, and then [`Profile::simulator`].
    pub fn cpu_and_simulator(self) -> Self {
        let cpu = Profile::read(&repository("crates/faultcl/saved/pocl.json"));
        self.playing(&[&cpu, &Profile::simulator()])
    }

    /// Shrinks the largest played device to this much memory, and the others in proportion.
    pub fn played_memory(self, bytes: u64) -> Self {
        self.env("PLAY_MEMORY", bytes.to_string())
    }
}

impl Outcome {
    /// Asserts that the tool declined for the `reason` given, in words of its own: with no
    /// driver's code and no compiler's log.
    #[track_caller]
    pub fn refuses_plainly(&self, reason: &str) -> &Self {
        let is_raw = ["returned CL_", "this_device_has_no"]
            .iter()
            .any(|text| self.stderr.contains(text) || self.stdout.contains(text));
        self.exits(3).complains(reason).ensure(!is_raw, "the refusal is the driver's own")
    }
}
