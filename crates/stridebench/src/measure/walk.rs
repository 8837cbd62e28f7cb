//! The sweeps that walk whole arrays: `stride`, `offset` and `stream`.

use clcore::{Grid, Kernel, Launched, Result, Source, random};

use super::{
    arrays::{Array, Auditor, Walk},
    bench::{Bench, Samples},
    shapes::{self, Candidates, Variant},
};
use crate::{
    element::{Element, Scalar},
    plan::{self, Request},
    report::{Operation, Point, Setting},
};

/// The element's width is what the user asked about, so only the layout is tuned. A GPU is fastest
/// with just enough bytes in flight to fill its bus: more only scatters the requests over DRAM pages.
const STRIDED: Candidates = Candidates {
    gpu: &[(1, 2, 256), (1, 1, 256), (1, 1, 32), (1, 3, 256), (1, 8, 256)],
    cpu: &[(1, 1024, 1), (1, 1, 1024)],
};
const STREAMING: Candidates = Candidates {
    gpu: &[
        (4, 2, 256),
        (4, 1, 256),
        (2, 3, 256),
        (2, 1, 256),
        (1, 3, 256),
        (1, 2, 256),
        (4, 16, 256),
    ],
    // 4100 and not 4096, so that the four lanes of a run fall in different cache sets.
    cpu: &[(16, 1, 256), (16, 4, 1024), (16, 256, 1), (16, 4100, 1)],
};

/// The arrays of one sweep.
pub struct Workspace<'a> {
    bench: &'a Bench<'a>,
    auditor: Auditor<'a>,
    x: Array,
    y: Array,
    z: Array,
    bytes: u64,
}

impl<'a> Workspace<'a> {
    pub fn new(bench: &'a Bench, scalar: Scalar, bytes: u64) -> Result<Self> {
        let auditor = Auditor::new(bench, scalar)?;
        Ok(Self {
            x: auditor.array(bytes)?,
            y: auditor.array(bytes)?,
            z: auditor.array(bytes)?,
            bench,
            auditor,
            bytes,
        })
    }

    /// The walk over as many elements as fit.
    pub fn walk(&self, operation: Operation, element: Element, stride: u64, offset: u64) -> Walk {
        let count = (self.bytes / element.bytes()).saturating_sub(offset).div_ceil(stride);
        Walk {
            operation,
            element,
            count,
            stride,
            offset,
            seeds: [self.x.seed, self.y.seed, random::fresh_seed()],
        }
    }

    pub fn launch(&self, kernel: &Kernel, walk: &Walk, grid: Grid) -> Result<Launched> {
        let Walk { count, stride, offset, seeds, .. } = walk;
        assert!((offset + (count - 1) * stride + 1) * walk.element.bytes() <= self.bytes);
        let (x, y, z, tally) =
            (&self.x.buffer, &self.y.buffer, &self.z.buffer, &self.bench.tally.0);
        // SAFETY: the kernels stop at `count`, and the assertion puts the last element inside.
        unsafe {
            self.bench.session.launch(
                kernel,
                &[z, x, y, count, stride, offset, &seeds[2], tally],
                grid,
            )
        }
    }

    fn launch_variant(&self, variant: &Variant, walk: &Walk) -> Result<Launched> {
        let walk = Walk {
            element: variant.element,
            count: walk.count * walk.element.bytes() / variant.element.bytes(),
            ..*walk
        };
        let grid = Grid::line(
            walk.count.div_ceil(variant.shape.per_item.into()),
            variant.shape.group_size,
        );
        self.launch(&variant.kernel, &walk, grid)
    }

    /// Call before the timed launches, so that what a warm-up wrote cannot pass for their work.
    pub fn poison_output(&mut self) -> Result<()> {
        self.auditor.refill(&mut self.z)
    }

    pub fn check_output(&self, walk: &Walk) -> Result<()> {
        self.auditor.check(&self.z, self.bytes, walk).map(drop)
    }

    pub fn check_inputs(&self) -> Result<()> {
        [&self.x, &self.y]
            .into_iter()
            .try_for_each(|input| self.auditor.untouched(input, self.bytes).map(drop))
    }

    pub fn point(&self, setting: Setting, walk: &Walk, samples_s: Vec<f64>) -> Point {
        let (arrays, element_bytes) = (walk.operation.arrays(), walk.element.bytes());
        let touched =
            arrays * plan::touched_bytes(walk.count, element_bytes, walk.stride * element_bytes);
        let cached = touched < plan::beyond_cache_bytes(self.bench.session.limits());
        Point { cached, ..Point::new(setting, arrays * walk.count * element_bytes, samples_s) }
    }

    /// Builds the shapes of `walk`'s kernel and warms them up.
    fn variants(&self, walk: &Walk, candidates: &Candidates) -> Result<Vec<Variant>> {
        let name = walk.operation.to_string();
        let template =
            Source::default().define(&name.to_uppercase(), 1).then(clcore::embed!("walk.cl"));
        let variants = shapes::build(self.bench, &name, &template, walk.element, candidates)?;
        shapes::warm_up(self.bench, &variants, |variant| self.launch_variant(variant, walk))?;
        Ok(variants)
    }

    fn measure(&mut self, setting: Setting, walk: &Walk, variants: &[Variant]) -> Result<Point> {
        let (variant, expected_s) =
            shapes::trial(self.bench, variants, |variant| self.launch_variant(variant, walk))?;
        let writes = walk.operation.traffic().1 > 0;
        if writes {
            self.poison_output()?;
        }
        let samples: Samples =
            self.bench.sample(expected_s, || self.launch_variant(variant, walk))?;
        match writes {
            true => self.check_output(walk)?,
            false => samples.require_each(self.auditor.check(&self.x, self.bytes, walk)?)?,
        }
        Ok(Point { shape: Some(variant.shape), ..self.point(setting, walk, samples.times_s) })
    }
}

pub fn strides(bench: &Bench, request: &Request, bytes: u64) -> Result<()> {
    let mut space = Workspace::new(bench, request.element.scalar, bytes)?;
    let variants = space.variants(
        &space.walk(request.operation, request.element, request.strides[0], 0),
        &STRIDED,
    )?;
    for &stride in &request.strides {
        let (setting, walk) = (
            Setting { stride: Some(stride), ..Setting::default() },
            space.walk(request.operation, request.element, stride, 0),
        );
        bench.emit(space.measure(setting, &walk, &variants)?, request.strides.len());
    }
    space.check_inputs()
}

pub fn offsets(bench: &Bench, request: &Request, bytes: u64) -> Result<()> {
    let mut space = Workspace::new(bench, request.element.scalar, bytes)?;
    let aligned = space.walk(request.operation, request.element, 1, 0);
    let variants = space.variants(&aligned, &STRIDED)?;
    // One shape throughout, so that only the alignment differs between points.
    let (best, _) =
        shapes::trial(bench, &variants, |variant| space.launch_variant(variant, &aligned))?;
    for offset in 0..aligned.count.min(33) {
        let (setting, walk) = (
            Setting { offset: Some(offset), ..Setting::default() },
            space.walk(request.operation, request.element, 1, offset),
        );
        bench.emit(space.measure(setting, &walk, std::slice::from_ref(best))?, 33);
    }
    space.check_inputs()
}

pub fn streams(bench: &Bench, bytes: u64) -> Result<()> {
    let mut space = Workspace::new(bench, Scalar::Float, bytes)?;
    for operation in Operation::STREAMS {
        let (setting, walk) = (
            Setting { kernel: Some(operation), ..Setting::default() },
            space.walk(operation, Element::FLOAT, 1, 0),
        );
        let variants = space.variants(&walk, &STREAMING)?;
        bench.emit(space.measure(setting, &walk, &variants)?, Operation::STREAMS.len());
    }
    space.check_inputs()
}
