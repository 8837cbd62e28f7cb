//! Sizes, durations and rates, to and from text. MB is 10^6 bytes and MiB is 2^20, both ways.

use std::time::Duration;

/// Bytes in a megabyte.
pub const MB: u64 = 1_000_000;
/// Far above any device, and small enough that sums of sizes cannot overflow.
const MAX_SIZE_BYTES: u128 = 1_000_000_000_000_000;
const MAX_DURATION_S: f64 = 366.0 * 86_400.0;

/// Splits `1.5 GB` into its digits and its unit, in lower case.
fn number_and_unit(text: &str) -> Result<(&str, String), String> {
    let text = text.trim();
    if text.contains(',') {
        return Err("a comma is ambiguous; write decimals with a point, and no separators".into());
    }
    if text.starts_with('-') {
        return Err("it must be more than zero".into());
    }
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    match number.parse::<f64>() {
        Ok(_) => Ok((number, unit.trim().to_lowercase())),
        Err(_) => Err("it must start with a number".into()),
    }
}

/// Bytes from `100` (MB), `2GB`, `2 GiB`, `2g`, `1.5GB`, `512MiB` or `64B`, in any case.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let (number, unit) = number_and_unit(text)?;
    let scale: u128 = match unit.as_str() {
        "b" => 1,
        "k" | "kb" => 1_000,
        "" | "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "t" | "tb" => 1_000_000_000_000,
        "ki" | "kib" => 1 << 10,
        "mi" | "mib" => 1 << 20,
        "gi" | "gib" => 1 << 30,
        "ti" | "tib" => 1 << 40,
        _ => return Err("the unit must be B, kB, MB, GB, TB, KiB, MiB, GiB or TiB".into()),
    };
    // In integers, so that 4.35GB is not one byte short.
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(15)];
    let digits = format!("0{whole}{fraction}").parse::<u128>().ok();
    match digits.and_then(|n| n.checked_mul(scale)).map(|n| n / 10u128.pow(fraction.len() as u32)) {
        Some(0) => Err("it must be more than zero".into()),
        Some(bytes @ ..=MAX_SIZE_BYTES) => Ok(bytes as u64),
        _ => Err("the limit is 1000 TB".into()),
    }
}

/// A duration from `90` (seconds), `500ms`, `1.5s`, `10m` or `2h`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let (number, unit) = number_and_unit(text)?;
    let scale = match unit.as_str() {
        "ms" => 1e-3,
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return Err("the unit must be ms, s, m or h".into()),
    };
    match number.parse::<f64>().unwrap_or(0.0) * scale {
        seconds if seconds < 1e-3 => Err("it must be at least a millisecond".into()),
        seconds if seconds > MAX_DURATION_S => Err("the limit is a year".into()),
        seconds => Ok(Duration::from_secs_f64(seconds)),
    }
}

/// A share from `5%`, as 0.05.
pub fn parse_percent(text: &str) -> Result<f64, String> {
    match number_and_unit(text)? {
        (number, unit) if unit == "%" => match number.parse::<f64>() {
            Ok(percent @ ..=1e6) => Ok(percent / 100.0),
            _ => Err("that percentage is too large".into()),
        },
        _ => Err("expected a percentage, such as 5%".into()),
    }
}

/// `value` with at least four significant digits, and no exponent.
pub fn significant(value: f64) -> String {
    let magnitude = if value.is_normal() { value.abs().log10().floor() } else { 0.0 };
    format!("{value:.*}", (3.0 - magnitude).clamp(0.0, 20.0) as usize)
}

fn scaled(bytes: u64, step: f64, units: [&str; 5]) -> String {
    let mut value = bytes as f64;
    let mut unit = 0;
    while value >= step && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    let digits = significant(value);
    let digits = if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        &digits
    };
    format!("{digits} {}", units[unit])
}

/// A size in kB, MB, GB or TB.
pub fn decimal(bytes: u64) -> String {
    scaled(bytes, 1000.0, ["B", "kB", "MB", "GB", "TB"])
}

/// A size in KiB, MiB, GiB or TiB.
pub fn binary(bytes: u64) -> String {
    scaled(bytes, 1024.0, ["B", "KiB", "MiB", "GiB", "TiB"])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sizes_read_in_every_spelling() {
        let sizes = [
            ("100", 100 * MB),
            ("2GB", 2000 * MB),
            ("2 GiB", 2 << 30),
            ("2g", 2000 * MB),
            ("4.35gb", 4350 * MB),
            ("512MiB", 512 << 20),
            (".5", MB / 2),
            ("64b", 64),
        ];
        for (text, bytes) in sizes {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
    }

    #[test]
    fn bad_sizes_name_their_fault() {
        let faults = [
            ("1,5GB", "ambiguous"),
            ("0", "zero"),
            ("-3", "zero"),
            ("GB", "number"),
            ("1e9", "unit"),
            ("1.2.3", "number"),
            ("nan", "number"),
            ("99999999999999999999999999999999999999999", "limit"),
        ];
        for (text, fault) in faults {
            assert!(parse_size(text).unwrap_err().contains(fault), "{text}");
        }
    }

    #[test]
    fn output_keeps_four_digits() {
        assert_eq!([3104.4, 12.0, 0.00123449].map(significant), ["3104", "12.00", "0.001234"]);
        assert_eq!(
            [decimal(85_017_000_000), binary(49_152), binary(0)],
            ["85.02 GB", "48 KiB", "0 B"]
        );
    }

    proptest! {
        #![proptest_config(testkit::seeded())]

        #[test]
        fn printed_sizes_read_back(bytes in 1..1u64 << 48) {
            for text in [decimal(bytes), binary(bytes)] {
                prop_assert!(parse_size(&text).unwrap().abs_diff(bytes) <= 1 + bytes / 1000);
            }
        }

        #[test]
        fn whatever_is_accepted_is_in_range(text in "[0-9.,-]{0,45} ?[kmgtibsh%]{0,3}|\\PC*") {
            prop_assert!(parse_size(&text).map_or(true, |n| (1..=MAX_SIZE_BYTES).contains(&n.into())));
            prop_assert!(parse_duration(&text).map_or(true, |time| !time.is_zero()));
            prop_assert!(parse_percent(&text).map_or(true, |share| share.is_finite() && share >= 0.0));
        }
    }
}
