//! Reading and writing a table's rows in a shuffled order, at each size of row.

use clcore::{DeviceKind, Grid, Kernel, Launched, Result, random};

use super::{Access, IN_ORDER, IN_ORDER_NOISY, IN_ORDER_SPREAD, KERNEL, ROW};
use crate::{
    bench::{
        Bench,
        shapes::shape,
        shuffled::{self, Shuffle, TABLE_BYTES, Table, Visits},
        sizing::{Sizing, usual_s},
    },
    model::point::{Point, Shape},
    sweeps::run::Run,
};

const ROW_BYTES: [u64; 9] = [4, 8, 16, 32, 64, 128, 256, 512, 1024];
const UNROLLED: u32 = 4;

// A list's shapes share one width, the widest access. A narrower row is one access of its own size.
const GPU_SHAPES: &[Shape] = &[shape(4, 4, 256), shape(4, 16, 256)];
const CPU_SHAPES: &[Shape] = &[shape(16, 4096, 1)];
const SIMULATOR_SHAPES: &[Shape] = &[shape(4, 4, 16)];

struct Visitor<'a> {
    bench: &'a Bench,
    table: &'a Table<'a>,
    access: Access,
    kernel: Kernel,
    shapes: &'a [Shape],
}

pub fn measure(run: &Run) -> Result<()> {
    let Run { bench, bytes, .. } = *run;
    let shapes = match bench.session.limits().kind {
        DeviceKind::Cpu => CPU_SHAPES,
        DeviceKind::Simulator => SIMULATOR_SHAPES,
        _ => GPU_SHAPES,
    };
    let source = shuffled::prelude()
        .define("UNROLLED", UNROLLED)
        .define("WIDEST", shapes[0].vector_width)
        .then(clcore::embed!("gather.cl"));
    let program = bench.session.build(&source)?;
    let table = &Table::new(bench, &program, bytes)?;
    // Reads come first, since they expect the table as it was filled.
    for access in [Access::Read, Access::Write] {
        let kernel = program.kernel(&format!("{access}_rows"))?;
        let visitor = Visitor { bench, table, access, kernel, shapes };
        let in_order = visitor.point(table.bytes())?;
        for row_bytes in ROW_BYTES {
            let point = (visitor.point(row_bytes)?)
                .at(KERNEL, access)
                .at(ROW, row_bytes)
                .at(TABLE_BYTES, table.bytes())
                .at(IN_ORDER, in_order.gb_per_s)
                .at(IN_ORDER_NOISY, in_order.noisy)
                .at(IN_ORDER_SPREAD, in_order.spread);
            run.emit(point.with_cached(table.may_be_cached()), 2 * ROW_BYTES.len());
        }
    }
    Ok(())
}

fn words_of_group(shape: Shape) -> u64 {
    u64::from(shape.vector_width * shape.per_item) * shape.group_size as u64
}

impl Visitor<'_> {
    fn point(&self, row_bytes: u64) -> Result<Point> {
        let (shape, words) = self.trial(row_bytes)?;
        let (order, seed) = (self.table.order(row_bytes), random::fresh_seed());
        let writes = (self.access == Access::Write).then_some(seed);
        let visits = Visits { order, words_a_launch: words, writes };
        let times_s =
            self.table.sample(visits, |first| self.launch(shape, order, first, words, seed))?;
        Ok(Point::new(4 * words, times_s).with_shape(shape))
    }

    /// The fastest shape, and the words for one launch of it.
    fn trial(&self, row_bytes: u64) -> Result<(Shape, u64)> {
        let shapes: Vec<_> = self.shapes.iter().map(|&shape| self.fit(shape, row_bytes)).collect();
        let launch = |shape, words| {
            self.launch(shape, self.table.order(row_bytes), 0, words, random::fresh_seed())
        };
        // All are powers of two, so this is a whole number of groups in any shape.
        let table_words = self.table.bytes() / 4;
        let largest_group = shapes.iter().copied().map(words_of_group).fold(1, u64::max);
        let compute_units = self.bench.session.limits().compute_units.next_power_of_two();
        let unit = (largest_group * compute_units).min(table_words);
        // A launch stays within one lap, so that no two of its items write the same word.
        let most = table_words / unit;
        let fit = |units: u64| units.min(most);
        let sizing = Sizing { target_s: usual_s(self.bench) / 2.0, guess: None, fit };
        let words = unit * sizing.units(self.bench, |units| launch(shapes[0], units * unit))?;
        let mut best = (shapes[0], f64::MAX);
        for &shape in shapes.iter().filter(|_| shapes.len() > 1) {
            let time_s = self.bench.time_launches(1, || launch(shape, words))?[0];
            if time_s < best.1 {
                best = (shape, time_s);
            }
        }
        Ok((best.0, words))
    }

    /// Cuts `shape` down to the row, the kernel's limits and the table.
    fn fit(&self, shape: Shape, row_bytes: u64) -> Shape {
        let vector_width = (row_bytes / 4).min(shape.vector_width.into()) as u32;
        let pieces = (self.table.bytes() / 4) as u32 / vector_width;
        let group_size = self.kernel.group_size(shape.group_size.min((pieces / UNROLLED) as usize));
        Shape { vector_width, per_item: shape.per_item.min(pieces / group_size as u32), group_size }
    }

    fn launch(
        &self,
        shape: Shape,
        order: Shuffle,
        first: u32,
        words: u64,
        seed: u32,
    ) -> Result<Launched> {
        let items = words / u64::from(shape.vector_width * shape.per_item);
        // SAFETY: `place_of` stays within the table, and a piece is aligned within its row.
        unsafe {
            self.bench.session.launch(
                &self.kernel,
                &[
                    &self.table.array.buffer,
                    &order.table_bits,
                    &order.row_bits,
                    &order.seed,
                    &first,
                    &shape.vector_width,
                    &(shape.per_item / UNROLLED),
                    &seed,
                    &self.bench.tally.buffer,
                ],
                Grid::line(items, shape.group_size),
            )
        }
    }
}
