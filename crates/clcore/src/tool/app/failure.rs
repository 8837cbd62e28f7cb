//! Why a run or a device could not finish, as the user is told.

use serde_json::{Value, json};

use super::notice;
use crate::Error;

pub(super) struct Failure {
    pub message: String,
    hint: String,
    pub code: u8,
}

impl Failure {
    pub fn bug() -> Self {
        Self { message: "internal error".into(), hint: "please report this bug".into(), code: 3 }
    }

    /// `before_hang` is what the driver had last refused, if `error` is a time-out.
    pub fn of(error: &(dyn std::error::Error + 'static), before_hang: Option<&Error>) -> Self {
        let causes: Vec<_> = std::iter::successors(Some(error), |error| error.source()).collect();
        let own = causes.iter().find_map(|cause| cause.downcast_ref::<Error>());
        let mut message = causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(": ");
        if let (Some(Error::TimedOut(_)), Some(earlier)) = (own, before_hang) {
            message += &format!("; its last error was in {earlier}");
        }
        Self {
            message,
            hint: own.map_or("run `devinfo doctor`", Error::hint).into(),
            code: own.map_or(3, Error::exit_code),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({ "message": self.message, "hint": self.hint })
    }

    pub fn tell(&self) {
        notice("error", &self.message);
        notice("hint", &self.hint);
    }
}
