//! The labs. Each is one module here and one folder of kernels; `ALL` lists them.

mod barrier;
mod coalesce;
mod constant;
mod histogram;
mod reduce;
pub mod spaces;
mod transpose;

use clcore::{Error, Grid, Result, Source, random, text};

pub const ALL: [&Lab; 7] = [
    &spaces::LAB,
    &barrier::LAB,
    &reduce::LAB,
    &coalesce::LAB,
    &transpose::LAB,
    &constant::LAB,
    &histogram::LAB,
];

pub struct Lab {
    pub name: &'static str,
    pub teaches: &'static str,
    /// The name of the kernel function.
    pub kernel: &'static str,
    /// As they are declared, such as `__global const int *in`.
    pub parameters: &'static [&'static str],
    pub starter: fn() -> Source,
    pub solution: fn() -> Source,
    /// What `run` shows before the solution, the most naive first.
    pub steps: &'static [Step],
    /// The work-group size where the device allows it, and the smallest that the lab can use. If
    /// they differ, the kernel gets the one in use as `GROUP_SIZE`.
    pub group_size: usize,
    pub smallest_group: usize,
    /// The length of a row, if the work-groups have two dimensions.
    pub group_width: Option<usize>,
    /// What an answer must use to pass, and what it is only told about.
    pub requires: &'static [Technique],
    pub suggests: &'static [Technique],
    /// The sizes to check. The first is small, has several groups and is also run on Oclgrind.
    pub sizes: &'static [usize],
    /// Draws the input, computes the expected output and gives the grid.
    pub case: fn(Draw) -> Case,
}

/// A kernel on the way to the solution.
pub struct Step {
    pub name: &'static str,
    pub source: fn() -> Source,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Technique {
    Local,
    Constant,
    Barrier,
    Atomics,
}

/// What a lab makes a case from.
#[derive(Clone, Copy)]
pub struct Draw {
    /// About how many elements. For timing it is a power of four.
    pub size: usize,
    /// The work-group size in use.
    pub group: usize,
    pub seed: u32,
}

/// One launch, and what must come of it.
pub struct Case {
    /// How a message names the case, such as `n = 700`.
    pub label: String,
    pub arguments: Vec<Argument>,
    pub grid: Grid,
    pub layout: Layout,
}

pub enum Argument {
    /// Starts as this, and must not change.
    Input(Vec<i32>),
    /// Starts poisoned, and must end as this.
    Output(Vec<i32>),
    /// Starts at zero, and each launch must add this.
    Counters(Vec<i32>),
    /// Has no one right content. `complaint` says what is wrong with it, if anything is.
    Judged {
        length: usize,
        complaint: fn(&[i32]) -> Option<String>,
    },
    Number(usize),
}

impl Argument {
    /// Whether it is a buffer that the kernel should write.
    pub fn is_written(&self) -> bool {
        matches!(self, Self::Output(_) | Self::Counters(_) | Self::Judged { .. })
    }
}

/// Which work-item an output cell belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Cell i is item i's, in groups of this size.
    Items { group: usize },
    /// Cell i is group i's.
    Groups,
    /// A matrix, of which each group writes one square tile, transposed.
    Tiles { row_length: usize, side: usize },
    /// The answer decides, or all items share the cells.
    Free,
}

impl Draw {
    /// `count` random numbers from `range`. Calls with different `stream`s are unrelated.
    pub fn numbers(self, stream: u64, count: usize, range: std::ops::Range<i32>) -> Vec<i32> {
        let number = |n| {
            let word = u64::from(random::word(stream << 32 | n, self.seed));
            // The word is a fraction of 2^32, so this scales it to the range without a division.
            range.start + ((word * range.len() as u64) >> 32) as i32
        };
        (0..count as u64).map(number).collect()
    }

    /// The usual input: numbers small enough that no lab's sums overflow.
    pub fn input(self, count: usize) -> Vec<i32> {
        self.numbers(0, count, -1_000_000..1_000_000)
    }
}

pub fn find(name: &str) -> Result<&'static Lab> {
    ALL.into_iter().find(|lab| lab.name == name).ok_or_else(|| {
        Error::Usage(format!(
            "there is no lab '{}'; choose from {}",
            text::clean(name),
            ALL.map(|lab| lab.name).join(", ")
        ))
    })
}

impl Lab {
    pub fn signature(&self) -> String {
        format!("{}({})", self.kernel, self.parameters.join(", "))
    }

    pub fn parameter_name(&self, index: usize) -> &'static str {
        self.parameters[index].rsplit([' ', '*']).next().unwrap_or_default()
    }

    /// `source` as it is built: behind a definition of `GROUP_SIZE`, if this lab's can vary.
    pub fn with_group_size(&self, group_size: usize, source: &Source) -> Source {
        if self.smallest_group < self.group_size {
            Source::default().define("GROUP_SIZE", group_size).then(source.clone())
        } else {
            source.clone()
        }
    }
}
