//! How fast random rows are, and from what size their order stops mattering.

use clcore::units::{binary, significant};
use serde::{Deserialize, Serialize};

use super::{Access, IN_ORDER, IN_ORDER_SPREAD, KERNEL, ROW};
use crate::model::{
    findings::{Conclusion, Digest, Estimate, Evidence, Fact, NOISY, roughly},
    point::Point,
};

/// Order has stopped mattering where random rows reach this share of the rate in order.
const NEARLY: f64 = 0.8;

#[derive(Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum GatherFact {
    RandomRows {
        kernel: Access,
        smallest_gb_per_s: f64,
        largest_gb_per_s: f64,
        in_order_gb_per_s: f64,
        /// None if even the largest rows fall short.
        order_free_bytes: Option<u64>,
    },
}

impl Fact for GatherFact {
    fn digest(&self) -> Digest {
        let Self::RandomRows { kernel, order_free_bytes, .. } = *self;
        let brief = match order_free_bytes {
            Some(bytes) => format!("{kernel}s: any order from {}", binary(bytes)),
            None => format!("{kernel}s: order always matters"),
        };
        Digest { rule: order_free_bytes, ..Digest::captioned(brief) }
    }
}

pub fn conclude(evidence: &Evidence) -> Vec<Conclusion> {
    let of_kernel = |kernel| {
        let curve: Vec<_> =
            evidence.all.iter().filter(|point| point.get(KERNEL) == Some(kernel)).collect();
        let (&smallest, &largest) = (curve.first()?, curve.last()?);
        let [few, many] = [smallest, largest].map(|point| (roughly(point.gb_per_s), size(point)));
        let rough = format!("{} GB/s in {kernel}s of {}, {} at {}", few.0, few.1, many.0, many.1);
        let about = format!("What random {kernel}s cost");
        Some(evidence.answer(&about, rough, of_curve(kernel, &curve)))
    };
    [Access::Read, Access::Write].into_iter().filter_map(of_kernel).collect()
}

fn size(point: &Point) -> String {
    point.label(ROW).unwrap_or_default()
}

fn of_curve(kernel: Access, curve: &[&Point]) -> Result<Conclusion, &'static str> {
    let (smallest, largest) = (curve[0], curve[curve.len() - 1]);
    if smallest.cached {
        return Err("the table is small enough for a cache to help");
    }
    let (in_order, spread) = (smallest.get(IN_ORDER).zip(smallest.get(IN_ORDER_SPREAD)))
        .ok_or("there is no rate in order to go by")?;
    let keeps_up =
        |point: &Point| (Estimate::rate(point) / Estimate::new(in_order, spread)).reaches(NEARLY);
    let last_short = curve.iter().rposition(|point| keeps_up(point) != Some(true));
    if last_short.is_some_and(|index| keeps_up(curve[index]).is_none()) {
        return Err(NOISY);
    }
    let first_free = curve.get(last_short.map_or(0, |index| index + 1)).copied();
    let rate = |point: &Point| {
        let ends = Estimate::rate(point).ends();
        format!("{} GB/s{ends} at {}", significant(point.gb_per_s), size(point))
    };
    let bar = format!("{:.0}% of the {} GB/s in order", 100.0 * NEARLY, significant(in_order));
    let verdict = match first_free {
        Some(point) => format!("Order stops mattering from {}, where they pass {bar}", size(point)),
        None => format!("Order still matters there: they stay below {bar}"),
    };
    let fact = GatherFact::RandomRows {
        kernel,
        smallest_gb_per_s: smallest.gb_per_s,
        largest_gb_per_s: largest.gb_per_s,
        in_order_gb_per_s: in_order,
        order_free_bytes: first_free.and_then(|point| point.number(ROW)),
    };
    let [low, high] = [smallest, largest].map(rate);
    Ok(Conclusion::found(fact, format!("Random {kernel}s give {low} a row and {high}. {verdict}.")))
}

#[cfg(test)]
mod tests {
    use super::{super::SWEEP, *};
    use crate::sweeps::testing::{findings_of, point_of};

    const H100: [f64; 9] = [127.5, 254.9, 509.9, 1017.0, 2032.0, 2905.0, 3065.0, 3066.0, 3081.0];

    fn reads(rates: [f64; 9], in_order: f64) -> Vec<Point> {
        let point = |(n, rate)| {
            let point = point_of(rate).at(KERNEL, Access::Read).at(ROW, 4 << n);
            point.at(IN_ORDER, in_order).at(IN_ORDER_SPREAD, 0.0)
        };
        rates.into_iter().enumerate().map(point).collect()
    }

    #[test]
    fn order_stops_mattering_after_the_last_row_that_falls_short() {
        let size = |rates, in_order| {
            let [finding] = &findings_of(&SWEEP, &reads(rates, in_order))[..] else { panic!() };
            assert_eq!(finding["code"], "random_rows");
            finding["order_free_bytes"].as_u64()
        };
        let mut dipping = H100;
        dipping[6] = 2000.0;
        assert_eq!(size(H100, 3194.0), Some(128));
        assert_eq!(size(dipping, 3194.0), Some(512));
        assert_eq!(size(H100, 5000.0), None);
    }

    #[test]
    fn noise_where_it_counts_or_a_small_table_leaves_it_unclear() {
        let code = |index: usize, spoil: fn(&mut Point)| {
            let mut points = reads(H100, 3194.0);
            spoil(&mut points[index]);
            findings_of(&SWEEP, &points)[0]["code"].clone()
        };
        for at_the_bar in [4, 5, 8] {
            assert_eq!(code(at_the_bar, |point| point.spread = 0.06), "random_rows");
            assert_eq!(code(at_the_bar, |point| point.spread = 0.3), "unclear");
        }
        assert_eq!(code(0, |point| point.spread = 0.3), "random_rows");
        assert_eq!(code(0, |point| point.cached = true), "unclear");
        assert_eq!(code(0, |point| *point = point.clone().at(IN_ORDER_SPREAD, 0.3)), "unclear");
    }
}
