//! What to do after a run of sweeps.

use crate::model::{findings, report::Report, wording::count};

/// `command` is the one that made `report`, and `flags` choose its device again.
pub fn after(report: &Report, command: &str, flags: &str) -> String {
    let disturbed = report.findings.iter().filter(|finding| findings::is_disturbed(finding));
    let disturbed = disturbed.count();
    if report.methods.values().any(|method| method.busy) {
        "stop the other work on this device and run this again, for more than rough figures".into()
    } else if 4 * disturbed > report.findings.len() {
        let unclear = count(disturbed, "finding");
        format!("noise left {unclear} unclear; close other programs and run this again")
    } else if command == "all" {
        format!(
            "`stridebench check{flags}` says whether the device is healthy, and `memmodel trace` \
             how your own kernel uses memory"
        )
    } else {
        format!(
            "`stridebench all{flags} --svg map.svg` draws the whole map, and `stridebench \
             check{flags}` says whether the device is healthy"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sweeps::{self, testing::recorded};

    #[test]
    fn a_disturbed_run_is_to_be_repeated_and_a_clean_one_leads_on() {
        let mut report = recorded("h100");
        assert!(after(&report, "stride", " -d 1:0").starts_with("`stridebench all -d 1:0 --svg"));
        assert!(after(&report, "all", "").starts_with("`stridebench check` says"));
        report.sweeps.values_mut().flatten().for_each(|point| point.spread = 0.9);
        report.findings = sweeps::findings(&report, &[]);
        assert!(after(&report, "all", "").contains("close other programs"));
        report.methods[0].busy = true;
        assert!(after(&report, "all", "").starts_with("stop the other work"));
    }
}
