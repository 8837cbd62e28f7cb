//! What an image reads at, and whether the order matters.

use clcore::units::significant;
use serde::{Deserialize, Serialize};

use super::{ORDER, Order};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::Point,
};

/// Two orders within this factor are alike.
const ALIKE: f64 = 1.1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ImageFact {
    ImageRead { rows_gb_per_s: f64, columns_gb_per_s: f64, cached: bool },
}

impl Fact for ImageFact {
    fn digest(&self) -> Digest {
        let Self::ImageRead { rows_gb_per_s, columns_gb_per_s, .. } = *self;
        let [rows, columns] = [rows_gb_per_s, columns_gb_per_s].map(significant);
        Digest::captioned(format!("{rows} GB/s by rows, {columns} by columns"))
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let about = "An image's speed";
    let by = |order| evidence.all.iter().find(|point| point.get(ORDER) == Some(order));
    let (Some(rows), Some(columns)) = (by(Order::Rows), by(Order::Columns)) else {
        return vec![Conclusion::unclear(about, "only one order was measured")];
    };
    let [by_rows, by_columns] = [rows.gb_per_s, columns.gb_per_s].map(roughly);
    let rough = format!("{by_rows} GB/s by rows, {by_columns} by columns");
    vec![evidence.answer(about, rough, rates(evidence, rows, columns))]
}

fn rates(evidence: &Evidence, rows: &Point, columns: &Point) -> Result<Conclusion, &'static str> {
    let lead = |a, b| Estimate::rate(a) / Estimate::rate(b);
    let slower =
        |name, by: Estimate| format!("{name} are {:.1}{} times slower", by.value, by.ends());
    let verdict = match (lead(rows, columns).reaches(ALIKE), lead(columns, rows).reaches(ALIKE)) {
        (Some(true), _) => slower("columns", lead(rows, columns)),
        (_, Some(true)) => slower("rows", lead(columns, rows)),
        (Some(false), Some(false)) => "the order hardly matters".into(),
        _ => return Err(NOISY),
    };
    Ok(Conclusion::found(
        ImageFact::ImageRead {
            rows_gb_per_s: rows.gb_per_s,
            columns_gb_per_s: columns.gb_per_s,
            cached: rows.cached,
        },
        format!(
            "An image reads at {} GB/s by rows and {} by columns: {verdict}{}.",
            significant(rows.gb_per_s),
            significant(columns.gb_per_s),
            evidence.caveat()
        ),
    ))
}

#[cfg(test)]
mod tests {
    use super::{super::SWEEP, *};
    use crate::sweeps::testing::findings_of;

    fn at(order: Order, gb_per_s: f64) -> Point {
        Point::new(1_000_000_000, vec![1.0 / gb_per_s]).at(ORDER, order)
    }

    fn sentence(all: &[Point]) -> String {
        findings_of(&SWEEP, all)[0]["message"].as_str().unwrap().into()
    }

    #[test]
    fn the_slower_order_is_named_only_beyond_a_tenth() {
        let of = |rows, columns| sentence(&[at(Order::Rows, rows), at(Order::Columns, columns)]);
        assert_eq!(
            of(3043.0, 2900.0),
            "An image reads at 3043 GB/s by rows and 2900 by columns: the order hardly matters."
        );
        assert!(of(12.0, 3.0).ends_with("columns are 4.0 times slower."));
        assert!(of(3.0, 6.0).ends_with("rows are 2.0 times slower."));
    }

    #[test]
    fn noise_a_missing_order_and_a_small_image_are_admitted() {
        let mut points = [at(Order::Rows, 9.0), at(Order::Columns, 3.0).with_cached(true)];
        assert!(sentence(&points).ends_with("but a cache may have helped."));
        assert!(sentence(&points[..1]).contains("unclear, since only one order"));
        points[1].spread = 0.5;
        assert!(sentence(&points).contains("columns are 3.0 (2.0 to 4.5) times slower"));
        points[1].spread = 2.0;
        assert!(sentence(&points).ends_with("noisy. Roughly 9.0 GB/s by rows, 3.0 by columns."));
    }
}
