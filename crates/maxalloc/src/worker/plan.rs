//! How much a job may take on one device, and in what chunks.

use clcore::{DeviceKind, Error, Limits, Result, units};

use super::{Amount, Job, Task, pattern::whole_blocks};
use crate::report::Stop;

const MAX_BUFFERS: u64 = 250_000;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub cap_bytes: u64,
    /// What set the cap.
    pub capped_by: Stop,
    /// The user's chunk. With it, no other size is used.
    pub chunk_bytes: Option<u64>,
    pub max_buffer_bytes: u64,
}

impl Plan {
    /// `host_cap` is the most that the host can spare, where that is fixed beforehand.
    pub fn new(job: &Job, limits: &Limits, host_cap: Option<u64>) -> Result<Self> {
        let global = limits.global_bytes;
        let has_own_cap = job.overcommit && matches!(job.maxmem, Some(Amount::Bytes(_)));
        if whole_blocks(global) == 0 && !has_own_cap {
            return Err(Error::Unsupported(format!(
                "the driver reports a global memory size of {global} B; \
                 --overcommit with --maxmem SIZE measures regardless"
            )));
        }
        let chunk_bytes = job.chunk.map(|chunk| whole_blocks(chunk.of(global)));
        let device_cap = (!job.overcommit).then_some(global);
        let user_cap =
            job.maxmem.map(|most| most.of(global)).or(default_cap(job, limits, chunk_bytes));
        let caps = [
            (device_cap, Stop::DeviceSize),
            (user_cap, Stop::Maxmem),
            (host_cap, Stop::HostMemory),
        ];
        let (cap_bytes, capped_by) = caps
            .into_iter()
            .filter_map(|(bytes, reason)| Some((whole_blocks(bytes?), reason)))
            .min_by_key(|&(bytes, _)| bytes)
            .unwrap_or((global, Stop::DeviceSize));
        if cap_bytes == 0 && capped_by == Stop::HostMemory {
            return Err(host_is_full());
        }
        if cap_bytes == 0 {
            return Err(Error::Usage("--maxmem leaves no memory to take".into()));
        }
        if let Some(chunk_bytes) = chunk_bytes {
            check_chunk(chunk_bytes, cap_bytes)?;
        }
        Ok(Self { cap_bytes, capped_by, chunk_bytes, max_buffer_bytes: limits.max_buffer_bytes })
    }
}

pub fn host_is_full() -> Error {
    Error::Unsupported("the host has no memory to spare".into())
}

/// What stands in for `--maxmem`. A simulator is too slow to fill, and `--overcommit` needs an end.
fn default_cap(job: &Job, limits: &Limits, chunk_bytes: Option<u64>) -> Option<u64> {
    if limits.kind != DeviceKind::Simulator {
        return job.overcommit.then_some(limits.global_bytes.saturating_mul(2));
    }
    let quick_bytes = match job.task {
        Task::Test(_) => 16_000,
        Task::Measure | Task::Hold(_) => units::MB,
    };
    Some(chunk_bytes.unwrap_or(quick_bytes))
}

fn check_chunk(chunk_bytes: u64, cap_bytes: u64) -> Result<()> {
    let cap = units::decimal(cap_bytes);
    if chunk_bytes > cap_bytes {
        return Err(Error::Usage(format!("--chunk is more than the {cap} that may be taken")));
    }
    let buffers = cap_bytes / chunk_bytes.max(1);
    if chunk_bytes == 0 || buffers > MAX_BUFFERS {
        return Err(Error::Usage(format!(
            "--chunk is too small: {cap} would need {buffers} buffers, and the limit is {MAX_BUFFERS}"
        )));
    }
    Ok(())
}
