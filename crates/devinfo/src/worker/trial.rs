//! The doctor's proof that a device works: one small kernel, with every result checked.

use clcore::{Error, Grid, Result, Session, random};

const WORDS: u64 = 256;

pub fn run(session: &Session) -> Result<()> {
    let kernel = session.build(&clcore::embed!("trial.cl"))?.kernel("trial")?;
    let seed = random::fresh_seed();
    let input: Vec<_> = (0..WORDS).map(|position| random::word(position, seed)).collect();
    let buffer = session.upload(&input)?;
    // SAFETY: there is a work-item for each word of the buffer, and it touches only that word.
    unsafe { session.launch(&kernel, &[&buffer], Grid::line(WORDS, kernel.group_size(64)))? };
    let output = session.download(&buffer)?;
    let expected = (0..).zip(input).map(|(i, word)| word.wrapping_mul(3).wrapping_add(i));
    let wrong = expected.zip(output).filter(|(expected, actual)| expected != actual).count();
    if wrong > 0 {
        let message = format!("a trivial kernel got {wrong} of {WORDS} results wrong");
        return Err(Error::WrongData(message));
    }
    Ok(())
}
