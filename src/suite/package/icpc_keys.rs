//! The YAML files of an ICPC package. Each key is used, ignored as harmless, or refused.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use yaml_serde::{Mapping, Value};

use super::{Keys, ensure_only};

/// `problem.yaml`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Problem {
    problem_format_version: Option<String>,
    #[serde(rename = "type")]
    kind: Words,
    validation: Words,
    pub validator_flags: Words,
    pub limits: Option<LimitKeys>,
    pub constants: Option<Mapping>,
    #[serde(flatten)]
    other: Mapping,
}

/// Times are in seconds and sizes in MiB.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LimitKeys {
    pub time_limit: Option<f64>,
    pub time_multiplier: Option<f64>,
    pub time_multipliers: Value,
    pub time_resolution: Option<f64>,
    pub validation_time: Option<f64>,
    pub memory: Option<f64>,
    pub output: Option<f64>,
    #[serde(flatten)]
    other: Mapping,
}

impl Problem {
    pub fn is_legacy(&self) -> bool {
        self.problem_format_version.as_ref().is_none_or(|version| version.starts_with("legacy"))
    }

    pub fn has_custom_validation(&self) -> bool {
        self.validation.0.iter().any(|word| word == "custom")
    }
}

impl Keys for Problem {
    fn check(&self) -> Result<()> {
        let version = self.problem_format_version.as_deref().unwrap_or("legacy");
        let is_known = ["legacy", "2023-07", "2025-09"].iter().any(|it| version.starts_with(it));
        ensure!(is_known, "gridbench does not read the format version `{version}`");
        for word in self.kind.0.iter().chain(&self.validation.0) {
            match word.as_str() {
                "pass-fail" | "default" | "custom" => {}
                "score" | "scoring" => bail!("it is scored, and gridbench runs no scored tasks"),
                _ => bail!("it is {word}, and gridbench runs no {word} tasks"),
            }
        }
        if let Some(limits) = &self.limits {
            let harmless = "code compilation_time compilation_memory time_safety_margin \
                validation_memory validation_output validation_passes";
            ensure_only(&limits.other, harmless)?;
        }
        let harmless = "name uuid version author credits source source_url license rights_owner \
            embargo_until keywords languages allow_file_writing grading scoring";
        ensure_only(&self.other, harmless)
    }
}

/// The settings of a group or of one test.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TestKeys {
    #[serde(alias = "output_validator_flags")]
    pub output_validator_args: Option<Words>,
    args: Words,
    grading: Option<String>,
    grader_flags: Words,
    #[serde(flatten)]
    other: Mapping,
}

impl Keys for TestKeys {
    fn check(&self) -> Result<()> {
        ensure!(self.args.0.is_empty(), "gridbench does not pass `args` to a solution");
        // With these, a solution may fail a test and still be accepted.
        ensure!(self.grading.as_deref() != Some("custom"), "gridbench runs no custom `grading`");
        let forgiving = ["always_accept", "accept_if_any_accepted", "ignore_sample"];
        if let Some(flag) = self.grader_flags.0.iter().find(|it| forgiving.contains(&it.as_str())) {
            bail!("gridbench does not support `grader_flags: {flag}`");
        }
        let harmless = "hint description full_feedback on_reject accept_score reject_score range \
            input_validator_flags input_validator_args static_validator_args \
            static_validation_score input_visualizer_args output_visualizer_args";
        ensure_only(&self.other, harmless)
    }
}

/// `submissions.yaml`: settings by a pattern of solutions.
#[derive(Default, Deserialize)]
pub struct Submissions(std::collections::BTreeMap<String, Value>);

impl Keys for Submissions {
    fn check(&self) -> Result<()> {
        for (pattern, keys) in &self.0 {
            for key in ["language", "entrypoint"] {
                ensure!(keys[key].is_null(), "gridbench does not support the key `{key}`");
            }
            // Only the pattern `accepted` can let such a solution fail. Others only add demands.
            let mut permitted = keys["permitted"].as_sequence().into_iter().flatten();
            let may_fail = pattern == "accepted" && permitted.any(|verdict| verdict != "AC");
            ensure!(!may_fail, "gridbench does not support `permitted` failures in `accepted`");
        }
        Ok(())
    }
}

/// A list of words, or one string that is split at its blanks.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Words(pub Vec<String>);

impl TryFrom<Value> for Words {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let word = |item: Value| match item {
            Value::String(text) => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err("expected flags or arguments as a string or a list of strings"),
        };
        Ok(Self(match value {
            Value::Null => Vec::new(),
            Value::Sequence(items) => items.into_iter().map(word).collect::<Result<_, _>>()?,
            text => word(text)?.split_whitespace().map(Into::into).collect(),
        }))
    }
}
