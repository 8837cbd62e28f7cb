//! Faults of one memory cell that only a certain use brings out. They go by what happens to the
//! data, whichever kernel does it. `WORD` is a word of each launch's first large buffer.
//!
//! | rule | effect |
//! |---|---|
//! | `bad-copy WORD` | it flips a bit when it receives a block that was at one other place in the buffer |
//! | `leak WORD BIT MS` | its lowest bit becomes `BIT` when the device has had no work for this long |

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{
    call::{Call, beneath},
    rules::rule,
};

type Block = [u32; 4];

/// When the application's last wait ended, if it has launched nothing since.
static IDLE_SINCE: Mutex<Option<Instant>> = Mutex::new(None);

/// A buffer, and the queue by which it is reached.
#[derive(Clone, Copy)]
pub struct Cells {
    pub queue: usize,
    pub handle: usize,
    pub bytes: usize,
}

/// Waits as the application asked, if a rule has to know when the wait ends.
pub fn finish(call: &Call) -> Option<usize> {
    rule("leak")?;
    let code = call.pass();
    IDLE_SINCE.lock().expect("no hook panics").get_or_insert_with(Instant::now);
    Some(code)
}

/// Passes on a launch whose first large buffer is `cells`, with these faults around it.
pub fn launch(call: &Call, cells: Option<Cells>) -> usize {
    let idle_since = IDLE_SINCE.lock().expect("no hook panics").take();
    let Some(cells) = cells else { return call.pass() };
    let rule_here = |kind| rule(kind).filter(|rule| rule.number(1) / 4 < cells.block_count());
    if let (Some(rule), Some(since)) = (rule_here("leak"), idle_since)
        && since.elapsed() >= Duration::from_millis(rule.number(3) as u64)
    {
        let bit = rule.fire().number(2) as u32;
        cells.change(rule.number(1), |word| word & !1 | bit);
    }
    let Some(rule) = rule_here("bad-copy") else { return call.pass() };
    let before = cells.blocks();
    let code = call.pass();
    let place = rule.number(1) / 4;
    let arrived = cells.blocks()[place];
    // A block that was in many places is part of a pattern that repeats, and proves no copy.
    let sources = before.iter().filter(|block| **block == arrived).count();
    if sources == 1 && before[place] != arrived {
        cells.change(rule.fire().number(1), |word| word ^ 1);
    }
    code
}

impl Cells {
    fn block_count(self) -> usize {
        self.bytes / size_of::<Block>()
    }

    fn blocks(self) -> Vec<Block> {
        let mut blocks = vec![Block::default(); self.block_count()];
        self.transfer("clEnqueueReadBuffer", 0, blocks.as_flattened_mut());
        blocks
    }

    fn change(self, place: usize, change: impl FnOnce(u32) -> u32) {
        let mut word = [0];
        self.transfer("clEnqueueReadBuffer", place, &mut word);
        self.transfer("clEnqueueWriteBuffer", place, &mut [change(word[0])]);
    }

    /// Reads or writes `words` from the word `first` on, and waits.
    fn transfer(self, function: &str, first: usize, words: &mut [u32]) {
        let length = size_of_val(words);
        let host = words.as_mut_ptr() as usize;
        beneath(function, &[self.queue, self.handle, 1, 4 * first, length, host, 0, 0, 0]);
    }
}
