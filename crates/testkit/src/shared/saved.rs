//! Results that were saved with `--json`.

use std::fs;

use serde_json::Value;

use super::Subject;
use crate::{Run, json, repository, utf16};

impl Subject {
    pub(super) fn show(&self, flags: &str, contents: impl AsRef<[u8]>) -> Run {
        let run = Run::new(self.binary, &format!("show saved.json {flags}"));
        run.drivers(&[]).file("saved.json", contents)
    }

    pub fn selects_among_saved_devices(&self) {
        let mut document = self.run("--json").go().json();
        let started_at = document["started_at"].as_str().unwrap();
        assert_eq!(started_at.replace(char::is_numeric, "0"), "0000-00-00T00:00:00Z");
        document["started_at"] = json!("2001-02-03T04:05:06Z");
        let first = document["results"][0].clone();
        let mut second = first.clone();
        second["device"]["id"] = json!("1:1");
        second["device"]["name"] = json!("Other card");
        let mut unfinished =
            json!({ "device": first["device"], "error": { "message": "it broke" } });
        unfinished["device"]["id"] = json!("0:1");
        document["results"] = json!([first, unfinished, second]);

        let show = |flags: &str| self.show(flags, document.to_string());
        for inherited in ["gpu", "1:1", "-1"] {
            let whole = show("--json").env("CL_DEVICE", inherited).go();
            assert_eq!(whole.exits(0).complains("it broke").json(), document);
        }
        for selector in ["1:1", "other", "2"] {
            let selected = show(&format!("--json -d {selector}")).go();
            assert_eq!(selected.exits(0).json()["results"], json!([second]));
        }
        show("-d 2:0").go().exits(2).complains("matches no device").complains("1:1 Other card");
        show("-d best").go().exits(2).complains("does not rank");
    }

    /// Every result in `tests/saved` was written by a release, and must come back whole.
    pub fn opens_saved_results(&self) {
        let show = |flags: &str, contents: &[u8]| self.show(flags, contents).go();
        let folder =
            fs::read_dir(repository(&format!("crates/{}/tests/saved", self.name))).unwrap();
        let mut documents: Vec<_> =
            folder.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
        assert!(!documents.is_empty());
        documents.push(self.run("--json").go().stdout);
        for text in &documents {
            let document: Value = serde_json::from_str(text).unwrap();
            assert_eq!(show("--json", text.as_bytes()).json(), document);
            show("", &utf16(text))
                .prints(document["results"][0]["device"]["name"].as_str().unwrap());
        }
        let text = &documents[0];
        show("", &text.as_bytes()[..text.len() / 2]).exits(2).complains("truncated");
        show("", text.replace("\"schema\": 1", "\"schema\": 99").as_bytes())
            .exits(2)
            .complains("newer schema");
        show("", b"{\"name\": \"other\"}").exits(2).complains("is not a result");
        Run::new(self.binary, "show /dev/zero").go().exits(2).complains("larger than the limit");
    }
}
