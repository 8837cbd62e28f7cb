//! What to do after a run of sweeps.

use crate::model::{findings, report::Report};

/// What a device's run came to.
#[derive(Debug, PartialEq)]
pub enum Cause {
    Busy,
    Noisy,
    OneSweep,
    WholeMap,
}

impl Cause {
    pub fn of(report: &Report) -> Self {
        let disturbed = report.findings.iter().filter(|finding| findings::is_disturbed(finding));
        if report.methods.values().any(|method| method.busy) {
            Self::Busy
        } else if 4 * disturbed.count() > report.findings.len() {
            Self::Noisy
        } else if report.sweeps.len() == 1 {
            Self::OneSweep
        } else {
            Self::WholeMap
        }
    }

    /// `device` is the flag that selects the device, or nothing.
    pub fn next_step(&self, device: &str) -> String {
        let check = format!("`stridebench check{device}` says whether the device is healthy");
        match self {
            Self::Busy => {
                "stop the other work on the device, and run this again for findings".into()
            }
            Self::Noisy => "close other programs and run this again, for less noise".into(),
            Self::OneSweep => {
                format!("`stridebench all{device} --svg map.svg` draws every sweep, and {check}")
            }
            Self::WholeMap => format!("{check}, and `memmodel trace` what your own kernel costs"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweeps::{self, testing::recorded};

    #[test]
    fn a_disturbed_run_is_to_be_repeated_and_a_clean_one_leads_on() {
        let mut report = recorded("h100");
        assert_eq!(Cause::of(&report), Cause::WholeMap);
        report.sweeps.truncate(1);
        assert!(
            Cause::of(&report).next_step(" -d 1:0").starts_with("`stridebench all -d 1:0 --svg")
        );
        report.sweeps.values_mut().flatten().for_each(|point| point.spread = 99.0);
        report.findings = sweeps::findings(&report, &[]);
        assert_eq!(Cause::of(&report), Cause::Noisy);
        report.methods[0].busy = true;
        assert_eq!(Cause::of(&report), Cause::Busy);
    }
}
