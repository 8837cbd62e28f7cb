//! Buffers of values other than words, on PoCL.

use clcore::{Access, Error, Grid, Inventory, Selector, Session, Source};
use testkit::{Driver, Run};

fn test_again(name: &str) -> Run {
    let binary = std::env::current_exe().unwrap();
    Run::new(binary.to_str().unwrap(), &format!("--exact buffers::{name}"))
}

fn first_device() -> Session {
    let (inventory, devices) = Inventory::scan().unwrap();
    let first = Selector::First.select(&inventory).unwrap()[0];
    Session::open(&devices[first.index]).unwrap()
}

/// Runs the test `name` again, in a process whose loader sees PoCL alone, and `body` in there.
fn on_pocl(name: &str, body: fn(&Session)) {
    if std::env::var_os("ON_POCL").is_none() {
        test_again(name).env("ON_POCL", "1").go().exits(0).prints("1 passed");
        return;
    }
    body(&first_device());
}

/// The tests of the tools' own kernels rely on this.
#[test]
fn the_played_simulator_catches_a_stray_access() {
    if let Ok(places) = std::env::var("FROM_AND_TO") {
        let session = first_device();
        let text = "kernel void copy(global int *x) { x[x[1]] = x[x[0]] + 1; }";
        let kernel = session.build(&Source::new("copy.cl", text)).unwrap().kernel("copy").unwrap();
        let places: Vec<i32> = places.split(' ').map(|place| place.parse().unwrap()).collect();
        let words = session.upload_as(&places).unwrap();
        // SAFETY: the guards end this process if the kernel strays.
        unsafe { session.launch(&kernel, &[&words], Grid::line(1, 1)).unwrap() };
        session.download(&words).unwrap();
        return;
    }
    for (places, code) in [("0 1", Some(0)), ("0 2", None), ("0 -1", None), ("32 0", None)] {
        let run = test_again("the_played_simulator_catches_a_stray_access");
        let outcome = run.drivers(&[Driver::Simulator]).env("FROM_AND_TO", places).go();
        assert_eq!(outcome.code, code, "{places}");
    }
}

#[test]
fn offsets_count_values() {
    on_pocl("offsets_count_values", |session| {
        let doubles = session.upload_as(&[0.5f64, 1.5, 2.5, 3.5]).unwrap();
        assert_eq!(doubles.bytes(), 32);
        session.write_as(&doubles, 2, &[-1.0f64]).unwrap();
        let mut middle = [0.0f64; 2];
        session.read_as(&doubles, 1, &mut middle).unwrap();
        assert_eq!(middle, [1.5, -1.0]);

        let triples = session.upload_as(&[[1u8, 2, 3], [4, 5, 6], [7, 8, 9]]).unwrap();
        session.write_as(&triples, 1, &[[0u8; 3]]).unwrap();
        assert_eq!(session.download_as::<u8>(&triples).unwrap(), [1, 2, 3, 0, 0, 0, 7, 8, 9]);
        assert_eq!(session.download_as::<[u8; 4]>(&triples).unwrap(), [[1, 2, 3, 0], [0, 0, 7, 8]]);
    });
}

#[test]
fn a_mapping_counts_values() {
    on_pocl("a_mapping_counts_values", |session| {
        let buffer = session.upload_as(&[1u16, 2, 3, 4, 5]).unwrap();
        // SAFETY: nothing else uses the buffer until the mapping ends.
        let mut start = unsafe { session.map_as::<u16>(&buffer, 3, Access::Overwrite) }.unwrap();
        start.copy_from_slice(&[10, 20, 30]);
        start.unmap().unwrap();
        // SAFETY: as above.
        let whole = unsafe { session.map_as::<u16>(&buffer, 5, Access::Read) }.unwrap();
        assert_eq!(*whole, [10, 20, 30, 4, 5]);
    });
}

#[test]
fn going_past_the_end_is_an_error() {
    on_pocl("going_past_the_end_is_an_error", |session| {
        let buffer = session.upload_as(&[1u64, 2]).unwrap();
        // The last two would wrap round to the buffer's start if their bytes were counted naively.
        for place in [2, 1 << 61, usize::MAX] {
            assert!(matches!(session.write_as(&buffer, place, &[9u64]), Err(Error::Call { .. })));
            assert!(matches!(
                session.read_as(&buffer, place, &mut [0u64]),
                Err(Error::Call { .. })
            ));
        }
        for count in [3, (1 << 61) + 1] {
            // SAFETY: nothing else uses the buffer.
            assert!(unsafe { session.map_as::<u64>(&buffer, count, Access::Read) }.is_err());
        }
        assert_eq!(session.download_as::<u64>(&buffer).unwrap(), [1, 2]);
    });
}

#[test]
fn a_write_beside_a_read_is_waited_for_even_if_the_read_fails() {
    on_pocl("a_write_beside_a_read_is_waited_for_even_if_the_read_fails", |session| {
        let target = session.upload(&[1, 2, 3]).unwrap();
        let source = session.upload(&[4, 5, 6]).unwrap();
        let mut incoming = [0u32; 3];
        session.write_while_reading(&target, &[7, 8], &source, &mut incoming).unwrap();
        assert_eq!(incoming, [4, 5, 6]);
        assert_eq!(session.download(&target).unwrap(), [7, 8, 3]);

        assert!(session.write_while_reading(&target, &[0; 4], &source, &mut incoming).is_err());
        assert!(session.write_while_reading(&target, &[9u32], &source, &mut [0; 4]).is_err());
        assert_eq!(session.download(&target).unwrap(), [9, 8, 3]);
    });
}
