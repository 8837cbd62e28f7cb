//! What NVIDIA's management library knows about a card. It comes with NVIDIA's driver, and is
//! opened at run time. Any answer may be missing, on an older card or an older driver.

use std::ffi::{CString, c_char, c_int, c_uint, c_void};

use clcore::Identity;
use libloading::Library;

use crate::commands::check::report::{Card, HEAT, Link, POWER_LIMIT, POWER_SUPPLY, Sample};

const SUCCESS: c_int = 0;
const INSUFFICIENT_SIZE: c_int = 7;
const MEMORY_CLOCK: c_uint = 2;
const CHIP_SENSOR: c_uint = 0;
const UNCORRECTED: c_uint = 1;
const SINCE_DRIVER_START: c_uint = 0;
const LIFETIME: c_uint = 1;

/// The bits of the reasons for throttling. The others say that the card is idle, or follows others.
const THROTTLES: [(u64, &str); 5] = [
    (0x2, "a clock setting"),
    (0x4, POWER_LIMIT),
    (0x20 | 0x40, HEAT),
    (0x80, POWER_SUPPLY),
    (0x8, "its hardware protection"),
];

type Handle = *mut c_void;

/// `nvmlTemperature_v1_t`.
#[repr(C)]
struct Temperature {
    /// The structure's size, with its version in the top byte.
    version: c_uint,
    sensor: c_uint,
    celsius: c_int,
}

#[derive(Default)]
struct Remapping {
    pending: c_uint,
    failed: c_uint,
}

pub struct Nvml {
    library: &'static Library,
    card: Handle,
}

impl Nvml {
    /// `None` without the library, or if it does not know the device.
    pub fn open(device: &Identity) -> Option<Self> {
        let by_uuid =
            device.uuid.as_ref().map(|id| ("nvmlDeviceGetHandleByUUID", format!("GPU-{id}")));
        let by_address = device.pci.clone().map(|pci| ("nvmlDeviceGetHandleByPciBusId_v2", pci));
        let (finder, key) = by_address.or(by_uuid)?;
        let key = CString::new(key).ok()?;
        let mut card = std::ptr::null_mut();
        // SAFETY: these are the functions' signatures in nvml.h, and the key outlives its call.
        let found = unsafe {
            // The library starts threads, so it stays loaded until the worker ends.
            let library: &'static Library = Box::leak(Box::new(load()?));
            let start = *library.get::<unsafe extern "C" fn() -> c_int>(b"nvmlInit_v2").ok()?;
            let find: unsafe extern "C" fn(*const c_char, *mut Handle) -> c_int =
                *library.get(finder.as_bytes()).ok()?;
            (start() == SUCCESS && find(key.as_ptr(), &mut card) == SUCCESS).then_some(library)
        };
        found.map(|library| Self { library, card })
    }

    /// All but the link and how busy it is, which depend on the moment.
    pub fn card(&self) -> Card {
        let remapping = self.remapping();
        // Cards before the A100 retire whole pages instead.
        let pending = (remapping.as_ref().map(|rows| rows.pending))
            .or_else(|| self.number("nvmlDeviceGetRetiredPagesPendingStatus"));
        Card {
            bus_bits: self.number("nvmlDeviceGetMemoryBusWidth"),
            top_memory_mhz: self.number_of("nvmlDeviceGetMaxClockInfo", MEMORY_CLOCK),
            partitioned: self.is_partitioned() == Some(true),
            uncorrected_errors: self.uncorrected_errors(SINCE_DRIVER_START),
            lifetime_uncorrected_errors: self.uncorrected_errors(LIFETIME),
            remapping_failed: remapping.map(|rows| rows.failed != 0),
            remapping_pending: pending.map(|pending| pending != 0),
            // This worker is one of them.
            other_programs: self.programs().map(|count| count.saturating_sub(1)),
            ..Card::default()
        }
    }

    /// Over the driver's last period of sampling, which is a second at most.
    pub fn busy_percent(&self) -> Option<u32> {
        type Get = unsafe extern "C" fn(Handle, *mut [c_uint; 2]) -> c_int;
        // SAFETY: this is its signature in nvml.h, where the two numbers are a structure.
        let [cores, _memory] = answer(|rates| unsafe {
            Some(self.function::<Get>("nvmlDeviceGetUtilizationRates")?(self.card, rates))
        })?;
        Some(cores)
    }

    /// The most lanes are the card's own, though nvml.h says that they allow for the system.
    pub fn link(&self) -> Option<Link> {
        Some(Link {
            lanes: self.number("nvmlDeviceGetCurrPcieLinkWidth").filter(|&lanes| lanes > 0)?,
            most_lanes: self.number("nvmlDeviceGetMaxPcieLinkWidth")?,
            generation: self.number("nvmlDeviceGetCurrPcieLinkGeneration"),
            most_generation: self.number("nvmlDeviceGetMaxPcieLinkGeneration"),
            slot_unknown: true,
        })
    }

    /// A sample with all but its time and its bandwidth.
    pub fn state(&self) -> Sample {
        let reasons = (self.reasons("nvmlDeviceGetCurrentClocksEventReasons"))
            .or_else(|| self.reasons("nvmlDeviceGetCurrentClocksThrottleReasons"))
            .unwrap_or(0);
        let active = THROTTLES.iter().filter(|(bits, _)| reasons & bits != 0);
        Sample {
            celsius: self
                .celsius()
                .or_else(|| self.number_of("nvmlDeviceGetTemperature", CHIP_SENSOR)),
            memory_mhz: self.number_of("nvmlDeviceGetClockInfo", MEMORY_CLOCK),
            throttled_by: active.map(|(_, reason)| reason.to_string()).collect(),
            ..Sample::default()
        }
    }

    /// # Safety
    ///
    /// `F` must be the signature of the function `name`.
    unsafe fn function<F: Copy>(&self, name: &str) -> Option<F> {
        // SAFETY: the caller vouches for the signature, and the library is never unloaded.
        unsafe { self.library.get(name.as_bytes()).ok().map(|symbol| *symbol) }
    }

    /// Only for functions that take the card and give one number.
    fn number(&self, name: &str) -> Option<u32> {
        type Get = unsafe extern "C" fn(Handle, *mut c_uint) -> c_int;
        // SAFETY: each caller in this file names such a function.
        answer(|value| unsafe { Some(self.function::<Get>(name)?(self.card, value)) })
    }

    /// Only for functions that also take which clock or sensor is meant.
    fn number_of(&self, name: &str, which: c_uint) -> Option<u32> {
        type Get = unsafe extern "C" fn(Handle, c_uint, *mut c_uint) -> c_int;
        // SAFETY: each caller in this file names such a function.
        answer(|value| unsafe { Some(self.function::<Get>(name)?(self.card, which, value)) })
    }

    /// Only for the function that gives the reasons for throttling, under its new or its old name.
    fn reasons(&self, name: &str) -> Option<u64> {
        type Get = unsafe extern "C" fn(Handle, *mut u64) -> c_int;
        // SAFETY: this is its signature in nvml.h.
        answer(|bits| unsafe { Some(self.function::<Get>(name)?(self.card, bits)) })
    }

    fn celsius(&self) -> Option<u32> {
        type Get = unsafe extern "C" fn(Handle, *mut Temperature) -> c_int;
        let version = size_of::<Temperature>() as c_uint | 1 << 24;
        let mut reading = Temperature { version, sensor: CHIP_SENSOR, celsius: 0 };
        // SAFETY: this is its signature in nvml.h.
        let code =
            unsafe { self.function::<Get>("nvmlDeviceGetTemperatureV")?(self.card, &mut reading) };
        u32::try_from(reading.celsius).ok().filter(|_| code == SUCCESS)
    }

    fn remapping(&self) -> Option<Remapping> {
        type Out = *mut c_uint;
        type Get = unsafe extern "C" fn(Handle, Out, Out, Out, Out) -> c_int;
        let mut rows = Remapping::default();
        // SAFETY: this is its signature in nvml.h. The first two answers count the rows that were
        // replaced, which do no harm.
        let code = unsafe {
            let get = self.function::<Get>("nvmlDeviceGetRemappedRows")?;
            get(self.card, &mut 0, &mut 0, &mut rows.pending, &mut rows.failed)
        };
        (code == SUCCESS).then_some(rows)
    }

    fn uncorrected_errors(&self, period: c_uint) -> Option<u64> {
        type Get = unsafe extern "C" fn(Handle, c_uint, c_uint, *mut u64) -> c_int;
        // SAFETY: this is its signature in nvml.h.
        answer(|count| unsafe {
            let get = self.function::<Get>("nvmlDeviceGetTotalEccErrors")?;
            Some(get(self.card, UNCORRECTED, period, count))
        })
    }

    fn is_partitioned(&self) -> Option<bool> {
        type Get = unsafe extern "C" fn(Handle, *mut c_uint, *mut c_uint) -> c_int;
        // SAFETY: this is its signature in nvml.h.
        let mode: c_uint = answer(|now| unsafe {
            Some(self.function::<Get>("nvmlDeviceGetMigMode")?(self.card, now, &mut 0))
        })?;
        Some(mode != 0)
    }

    fn programs(&self) -> Option<u32> {
        type Get = unsafe extern "C" fn(Handle, *mut c_uint, *mut c_void) -> c_int;
        // SAFETY: this is its signature in nvml.h. With room for none, it only gives their number.
        answer(|count| unsafe {
            let get = self.function::<Get>("nvmlDeviceGetComputeRunningProcesses_v3")?;
            let code = get(self.card, count, std::ptr::null_mut());
            Some(if code == INSUFFICIENT_SIZE { SUCCESS } else { code })
        })
    }
}

#[cfg(not(windows))]
fn load() -> Option<Library> {
    // SAFETY: this runs the initialisers of NVIDIA's library, as linking to it would.
    unsafe { Library::new("libnvidia-ml.so.1") }.ok()
}

/// Only the system's folder is searched, so that a DLL of that name in another is never run.
#[cfg(windows)]
fn load() -> Option<Library> {
    use libloading::os::windows::{self, LOAD_LIBRARY_SEARCH_SYSTEM32};
    // SAFETY: this runs the initialisers of NVIDIA's library, as linking to it would.
    let library =
        unsafe { windows::Library::load_with_flags("nvml.dll", LOAD_LIBRARY_SEARCH_SYSTEM32) };
    library.ok().map(Library::from)
}

/// What `ask` writes, if it then returns success.
fn answer<T: Default>(ask: impl FnOnce(*mut T) -> Option<c_int>) -> Option<T> {
    let mut value = T::default();
    (ask(&mut value)? == SUCCESS).then_some(value)
}
