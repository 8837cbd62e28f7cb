//! Building a user's file, and asking what its kernels need.

use std::{cell::LazyCell, time::Duration};

use clcore::{
    Device, Result, Session, Source,
    worker::{Job, SHORT_TIMEOUT, Sink},
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct BuildFile(pub Source);

#[derive(Serialize, Deserialize)]
pub enum Event {
    Log(String),
    Kernel(KernelNeeds),
}

#[derive(Serialize, Deserialize)]
pub struct KernelNeeds {
    pub name: String,
    pub max_group_size: usize,
    /// This and the sizes are `None` where the driver does not say.
    pub preferred_group_multiple: Option<usize>,
    pub local_bytes: Option<u64>,
    pub private_bytes: Option<u64>,
}

/// PoCL 6 says 0 for every kernel.
fn counts_local_memory(session: &Session) -> bool {
    let built = session.build(&clcore::embed!("local.cl"));
    let kernel = built.and_then(|program| program.kernel("uses_local"));
    kernel.is_ok_and(|kernel| kernel.local_bytes() > Some(0))
}

impl Job for BuildFile {
    type Event = Event;

    fn run(&self, device: &Device, sink: &Sink<Event>) -> Result<()> {
        let session = Session::open(device)?;
        let program = session.build(&self.0)?;
        let zero_is_true = LazyCell::new(|| counts_local_memory(&session));
        sink.emit(Event::Log(program.log().into()));
        for name in program.kernel_names()? {
            let kernel = program.kernel(&name)?;
            sink.emit(Event::Kernel(KernelNeeds {
                name,
                max_group_size: kernel.resources().max_group_size,
                preferred_group_multiple: kernel.preferred_group_multiple(),
                local_bytes: kernel.local_bytes().filter(|&bytes| bytes > 0 || *zero_is_true),
                private_bytes: kernel.private_bytes(),
            }));
        }
        Ok(())
    }

    fn timeout(&self) -> Duration {
        SHORT_TIMEOUT
    }
}
