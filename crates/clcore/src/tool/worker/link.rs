//! The parent's connection to one worker: lines in, lines out, and ending it.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use super::{Job, Settings, WORKER_FLAG, serve};
use crate::{Error, Result};

/// A kernel that prints in an endless loop must not fill the parent's memory.
const MAX_PRINTED_BYTES: usize = 64 << 10;
/// A process stuck inside a driver may never die, and must not hold up the report.
const MAX_WAIT_FOR_EXIT: Duration = Duration::from_secs(5);

pub(super) struct Link {
    pub orders: Sender<String>,
    pub replies: Receiver<String>,
    /// The process and what it prints; none for a worker on a thread.
    process: Option<(Child, Receiver<Vec<u8>>)>,
}

impl Link {
    pub fn open<J: Job>(settings: &Settings) -> Result<Self> {
        let (orders, order_queue) = mpsc::channel::<String>();
        let (reply, replies) = mpsc::channel();
        if settings.in_process {
            let work = move || {
                serve::serve::<J>(&order_queue, Box::new(move |line| drop(reply.send(line))))
            };
            // Compilers inside drivers expect the stack of a main thread.
            thread::Builder::new().stack_size(16 << 20).spawn(work).map_err(cannot_start)?;
            return Ok(Self { orders, replies, process: None });
        }
        let mut child = spawn(settings).map_err(cannot_start)?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let (print, printed) = mpsc::channel();
        thread::spawn(move || order_queue.iter().try_for_each(|order| writeln!(stdin, "{order}")));
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(io::Result::ok).try_for_each(|l| reply.send(l))
        });
        thread::spawn(move || keep_start(stderr, &print));
        Ok(Self { orders, replies, process: Some((child, printed)) })
    }

    /// Ends the worker. Returns how it ended, and what it printed.
    pub fn close(self) -> (String, String) {
        let Some((mut child, printed)) = self.process else {
            return ("a panic".into(), String::new());
        };
        // A process that is already on its way out keeps its own status.
        let _ = child.kill();
        let start = Instant::now();
        let ending = loop {
            match child.try_wait() {
                Ok(Some(status)) => break status.to_string(),
                Ok(None) if start.elapsed() < MAX_WAIT_FOR_EXIT => {
                    thread::sleep(Duration::from_millis(1))
                }
                _ => break "it cannot be killed".into(),
            }
        };
        // A compiler that the driver started may hold the pipe open.
        let chunks = std::iter::from_fn(|| printed.recv_timeout(Duration::from_millis(200)).ok());
        (ending, String::from_utf8_lossy(&chunks.flatten().collect::<Vec<_>>()).into_owned())
    }
}

fn cannot_start(error: io::Error) -> Error {
    Error::Io(format!("cannot start the worker: {error}"))
}

fn spawn(settings: &Settings) -> io::Result<Child> {
    let mut words = settings.wrapper.clone();
    words.extend([std::env::current_exe()?.into(), WORKER_FLAG.into()]);
    let mut command = Command::new(&words[0]);
    for (name, value) in &settings.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
        .args(&words[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
}

fn keep_start(mut stream: impl Read, sender: &Sender<Vec<u8>>) {
    let (mut chunk, mut total) = ([0; 4096], 0);
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        if total < MAX_PRINTED_BYTES {
            total += length;
            let cut: &[u8] =
                if total < MAX_PRINTED_BYTES { b"" } else { b"\n[the rest is left out]\n" };
            let _ = sender.send([&chunk[..length], cut].concat());
        }
    }
}
