//! A whole tool: it reflects points on the device, and checks them on the host.
//!
//! Try `cargo run -p clcore --example mirror -- --points 500 --json`, or `-- help`.

use clcore::{
    Device, Grid, Identity, Session,
    app::{self, App},
    cli::{Args, Command, Flag, Table},
    text,
    worker::{Job, Sink},
};
use serde::{Deserialize, Serialize};

const POINTS: Flag = Flag::value("--points", "N", "how many points to reflect (default 1000)");
const PLANE_X: f32 = 0.25;

#[derive(Clone, Copy)]
enum Mode {
    Reflect,
    Show,
}

/// One entry of the JSON document's `results`.
#[derive(Serialize, Deserialize)]
struct Report {
    device: Identity,
    #[serde(flatten)]
    tally: Tally,
}

fn main() {
    let reflect = Command::new("reflect", "reflect points, and check them")
        .flags(&[POINTS])
        .examples(&["mirror --points 500 --json > points.json"]);
    let show = Command::new("show", "print a result saved with --json")
        .operands("FILE")
        .examples(&["mirror show points.json"]);
    let table = Table::new("mirror", "1.0.0", "Can this device reflect points?")
        .command(Mode::Reflect, reflect)
        .command(Mode::Show, show);
    app::run(table, perform)
}

/// Runs in the tool's own process, which never calls the driver.
fn perform(
    app: &mut App<Reflect>,
    mode: Mode,
    args: &Args,
) -> Result<(), Box<dyn std::error::Error>> {
    match mode {
        Mode::Reflect => {
            let job =
                Reflect { points: args.number(&POINTS, 1..=1_000_000)?.unwrap_or(1000) as u32 };
            app.for_each_device(|app, runner, device| {
                runner.run(device, &job, |tally| {
                    let report = Report { device: device.identity.clone(), tally };
                    app.record(&report);
                    present(app, &report)
                })
            })?;
        }
        Mode::Show => {
            for report in app.reopen::<Report>(args.operands()[0].as_ref())?.results {
                present(app, &report)?;
            }
        }
    }
    Ok(())
}

fn present(app: &mut App<Reflect>, Report { device, tally }: &Report) -> clcore::Result<()> {
    let passed = tally.right == tally.points;
    if !passed {
        app.fail();
    }
    let verdict = text::verdict(&format!("{} of {} are right", tally.right, tally.points), passed);
    app.print(&app.page().fold(&format!("{device}: {verdict}\n")))
}

/// The job, which the tool sends to its worker.
#[derive(Serialize, Deserialize)]
struct Reflect {
    points: u32,
}

/// The job's one event, which the worker sends back.
#[derive(Serialize, Deserialize)]
struct Tally {
    points: usize,
    right: usize,
}

/// As in `mirror.cl`.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
    z: f32,
}

// SAFETY: three floats have no padding, and any bits are a valid float. The `derive` feature of
// `bytemuck` can check this and write both lines.
unsafe impl bytemuck::Zeroable for Point {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Point {}

impl Job for Reflect {
    type Event = Tally;

    /// Runs in the worker, so a driver that crashes or hangs here ends in an error message.
    fn run(&self, device: &Device, sink: &Sink<Tally>) -> clcore::Result<()> {
        // These whole numbers reflect exactly, and none of them lies in the plane.
        let before: Vec<_> =
            (0..self.points).map(|n| Point { x: n as f32, y: 1.0, z: 2.0 }).collect();

        let session = Session::open(device)?;
        let kernel = session.build(&clcore::embed!("mirror.cl"))?.kernel("mirror")?;
        let buffer = session.upload_as(&before)?;
        let grid = Grid::line(self.points.into(), kernel.group_size(64));
        // SAFETY: the buffer holds `self.points` points, and the kernel touches no others.
        unsafe { session.launch(&kernel, &[&buffer, &self.points, &PLANE_X], grid)? };
        let after: Vec<Point> = session.download_as(&buffer)?;

        let expected = before.iter().map(|point| Point { x: 2.0 * PLANE_X - point.x, ..*point });
        let right = expected.zip(after).filter(|(expected, found)| expected == found).count();
        sink.emit(Tally { points: before.len(), right });
        Ok(())
    }
}
