//! Each built-in lab's reference kernel against the host. All answers are judged by these kernels.

use clcore::{Grid, Inventory, KernelArg, Selector, Session, Source, random};
use testkit::repository;

/// Runs the reference on `buffers` and then `scalars`, and returns the first buffer.
fn run(lab: &str, entry: &str, grid: Grid, buffers: &[&[i32]], scalars: &[i32]) -> Vec<i32> {
    let (inventory, devices) = Inventory::scan().unwrap();
    let pocl = "portable".parse::<Selector>().unwrap().select(&inventory).unwrap()[0];
    let session = Session::open(&devices[pocl.index]).unwrap();
    let reference =
        Source::read(&repository(&format!("kernels/memmodel/{lab}/reference.cl"))).unwrap();
    let source = Source::default().define("GROUP_SIZE", 256).then(reference);
    let kernel = session.build(&source).unwrap().kernel(entry).unwrap();

    let buffers: Vec<_> = buffers.iter().map(|cells| session.upload_as(cells).unwrap()).collect();
    let mut arguments: Vec<_> = buffers.iter().map(|buffer| buffer as &dyn KernelArg).collect();
    arguments.extend(scalars.iter().map(|scalar| scalar as &dyn KernelArg));
    // SAFETY: each test gives its kernel buffers of the sizes that the lab describes.
    unsafe { session.launch(&kernel, &arguments, grid) }.unwrap();
    session.download_as(&buffers[0]).unwrap()
}

/// Numbers below 256, so that sums of their products are exact even as floats.
fn numbers(count: usize, seed: u32) -> Vec<i32> {
    (0..count as u64).map(|at| (random::word(at, seed) % 256) as i32).collect()
}

fn as_floats(numbers: &[i32]) -> Vec<i32> {
    numbers.iter().map(|&number| (number as f32).to_bits() as i32).collect()
}

fn each(count: usize, cell: impl Fn(usize) -> i32) -> Vec<i32> {
    (0..count).map(cell).collect()
}

/// One test, since a driver need not be ready for several threads that list its devices at once.
#[test]
fn each_reference_agrees_with_the_host() {
    let n = 700;
    let input = numbers(1024, 1);
    let some = &input[..n];
    let unset = vec![-1; 1024];
    let line = Grid::line(n as u64, 256);

    let sums = each(1024, |i| {
        let sum: i32 = (0..4).map(|k| input[i / 64 * 64 + (i + k) % 64]).sum();
        sum * [1, -1, 2, -2][i / 64 % 4]
    });
    assert_eq!(run("spaces", "MemoryModel", Grid::line(1024, 64), &[&unset, &input], &[]), sums);

    let reversed = each(1024, |i| input[i ^ 255]);
    assert_eq!(run("barrier", "reverse", Grid::line(1024, 256), &[&unset, &input], &[]), reversed);

    let sums: Vec<i32> = some.chunks(256).map(|group| group.iter().sum()).collect();
    assert_eq!(run("reduce", "reduce", line, &[&unset[..3], some], &[700]), sums);

    let buffers = [&unset[..n], &unset[..n], some];
    let scaled = each(n, |i| 3 * input[i] + 1);
    assert_eq!(run("coalesce", "scale", Grid::line(64, 64), &buffers, &[700]), scaled);

    let particles = as_floats(&input);
    let moved = as_floats(&each(100, |i| input[8 * i] + 2 * input[8 * i + 4]));
    let scalars = [as_floats(&[2])[0], 100];
    assert_eq!(run("layout", "drift", line, &[&unset[..100], &particles, &unset], &scalars), moved);

    let turned = each(20 * 35, |cell| input[cell % 35 * 20 + cell / 35]);
    let tiles = Grid::plane([32, 16], [32, 8]);
    assert_eq!(run("transpose", "transpose", tiles, &[&unset[..n], some], &[20, 35]), turned);

    let filter = numbers(9, 2);
    let padded = [&[0; 4], some, &[0; 4]].concat();
    let filtered = each(n, |i| (0..9).map(|k| filter[k] * padded[i + k]).sum());
    assert_eq!(run("constant", "convolve", line, &[&unset[..n], some, &filter], &[700]), filtered);

    let counts = each(256, |bin| some.iter().filter(|&&value| value == bin as i32).count() as i32);
    assert_eq!(
        run("histogram", "histogram", Grid::line(256, 128), &[&[0; 256], some], &[700]),
        counts
    );

    let (a, b) = (numbers(400, 3), numbers(400, 4));
    let product =
        each(400, |cell| (0..20).map(|k| a[cell / 20 * 20 + k] * b[k * 20 + cell % 20]).sum());
    let buffers = [&unset[..400], &as_floats(&a), &as_floats(&b)];
    assert_eq!(
        run("matmul", "matmul", Grid::plane([32, 32], [16, 16]), &buffers, &[20]),
        as_floats(&product)
    );
}
