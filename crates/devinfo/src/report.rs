//! The result, which is also the JSON.

use std::collections::BTreeMap;

use clcore::{Error, Identity, Resources, Result, files::Saved};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
pub struct Machine {
    pub loader: Option<String>,
    #[serde(default)]
    pub platforms: Vec<PlatformReport>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub results: Vec<Report>,
}

/// What a platform or a device answered, by OpenCL's names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Answers {
    pub properties: Map<String, Value>,
    pub failed: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlatformReport {
    pub index: usize,
    pub name: String,
    pub library: Option<String>,
    pub device_count: usize,
    #[serde(flatten)]
    pub answers: Answers,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    pub device: Identity,
    /// Whether the other tools would pick it.
    pub default: bool,
    #[serde(flatten)]
    pub answers: Answers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmet: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub code: String,
    pub message: String,
    pub fix: String,
}

#[derive(Serialize, Deserialize)]
pub struct KernelNeeds {
    pub name: String,
    #[serde(flatten)]
    pub resources: Resources,
}

impl Machine {
    pub fn from_saved(saved: Saved<Value>) -> Result<Self> {
        let damaged = |error| Error::Input(format!("the saved result is damaged: {error}"));
        // `kernel` and `diff` write entries of their own, which name a device and no properties.
        if saved.results.iter().any(|entry| entry.get("properties").is_none()) {
            return Err(Error::Input(
                "the saved result holds no properties; save one with `devinfo --json`".into(),
            ));
        }
        let results = serde_json::from_value(saved.results.into()).map_err(damaged)?;
        Ok(Self { results, ..serde_json::from_value(saved.rest.into()).map_err(damaged)? })
    }

    pub fn devices_of(&self, platform: &PlatformReport) -> impl Iterator<Item = &Report> {
        let prefix = format!("{}:", platform.index);
        self.results.iter().filter(move |report| report.device.id.starts_with(&prefix))
    }
}
