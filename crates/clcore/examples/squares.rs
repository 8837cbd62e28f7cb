//! Squares some numbers on the best device, and checks them.

use clcore::{Grid, Inventory, Selector, Session};

fn main() -> clcore::Result<()> {
    let (inventory, devices) = Inventory::scan()?;
    let best = Selector::Best.select(&inventory)?[0];
    let session = Session::open(&devices[best.index])?;

    let kernel = session.build(&clcore::embed!("square.cl"))?.kernel("square")?;
    let numbers = session.upload(&[1, 2, 3, 4])?;
    // SAFETY: each of the four work-items touches its own word of a four-word buffer.
    unsafe { session.launch(&kernel, &[&numbers], Grid::line(4, 1))? };

    assert_eq!(session.download(&numbers)?, [1, 4, 9, 16]);
    println!("{} can square", best.identity);
    Ok(())
}
