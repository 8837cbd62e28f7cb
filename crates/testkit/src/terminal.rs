//! Running a tool on a terminal, and holding what it shows against a snapshot.

use std::{
    fs::{self, File},
    io,
    os::fd::{FromRawFd, OwnedFd},
    path::Path,
    ptr,
    thread::{self, JoinHandle},
};

use crate::{Run, repository};

/// A terminal of `columns`, and the thread that copies what it is sent to `file`.
pub(crate) fn open(columns: u16, file: &Path) -> (OwnedFd, JoinHandle<()>) {
    let size = libc::winsize { ws_row: 40, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: each call gets live descriptors, and the new ones are owned from here on. They close
    // on exec from the start, so that another test's child cannot keep this terminal open.
    let (screen, terminal) = unsafe {
        let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
        let screen = libc::posix_openpt(flags);
        assert!(screen >= 0 && libc::unlockpt(screen) == 0, "{}", io::Error::last_os_error());
        let mut name = [0; 64];
        assert_eq!(libc::ptsname_r(screen, name.as_mut_ptr(), name.len()), 0);
        let terminal = libc::open(name.as_ptr(), flags);
        assert_eq!(libc::ioctl(terminal, libc::TIOCSWINSZ, ptr::from_ref(&size)), 0);
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(terminal))
    };
    let mut copy = File::create(file).unwrap();
    // Reading ends with an error once the terminal's last user has gone.
    (terminal, thread::spawn(move || drop(io::copy(&mut &screen, &mut copy))))
}

/// Runs `run` on terminals of 80 and 120 columns. What it shows must fit, and must equal
/// `crates/TOOL/tests/snapshots/NAME-COLUMNS.txt`. With `UPDATE_SNAPSHOTS` set, those are written.
#[track_caller]
pub fn snapshot(tool: &str, name: &str, run: impl Fn() -> Run) {
    for columns in [80, 120] {
        let outcome = run().terminal(columns).go();
        outcome.fits(columns);
        let path = repository(&format!("crates/{tool}/tests/snapshots/{name}-{columns}.txt"));
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &outcome.stdout).unwrap();
        }
        let same = fs::read_to_string(&path).is_ok_and(|saved| saved == outcome.stdout);
        outcome.ensure(same, &format!("it differs from {}", path.display()));
    }
}
