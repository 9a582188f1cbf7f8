//! Reads each source of configuration, names what is wrong in it, and lays one over the other.

use serde_json::{Map, Value};
use std::io::ErrorKind;
use std::path::Path;

use super::{AbsolutePath, Config, invalid};
use crate::api::explain::{explain, parse};
use crate::api::text::inert;
use crate::error::Result;

const ROW_ONLY: [&str; 3] = ["register", "sidebar", "daemonPath"];

pub fn combine(file: &Path, row: Value) -> Result<Config> {
    let mut combined = read_file(file)?;
    let mut row = if row.is_null() { Value::Object(Map::new()) } else { row };
    if let Some(keys) = row.as_object_mut() {
        keys.retain(|key, _| !ROW_ONLY.contains(&key.as_str()));
    }
    let check = |value| parse::<Config>(value).map_err(|problem| invalid("the plugin's config", problem));
    check(row.clone())?;
    overlay(&mut combined, with_resolved_repos(row));
    check(combined)
}

fn read_file(path: &Path) -> Result<Value> {
    let text = match std::fs::read_to_string(path) {
        // The parser would keep carriage returns inside a command of several lines.
        Ok(text) => text.replace("\r\n", "\n"),
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) => return Err(invalid(path.display(), format!("it cannot be read as UTF-8 text ({error})"))),
    };
    let at_line = |error: &toml::de::Error, problem: String| {
        let start = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count();
        let source = inert(text.lines().nth(line).unwrap_or_default().trim());
        invalid(format!("{}, line {} ({source})", path.display(), line + 1), problem)
    };
    let syntax = |error| at_line(&error, error.message().to_owned());
    let document = toml::Deserializer::parse(&text).map_err(syntax)?;
    if let Err(error) = serde_path_to_error::deserialize::<_, Config>(document) {
        let key = error.path().to_string();
        let problem = if ROW_ONLY.contains(&key.as_str()) {
            format!("`{key}` belongs in the plugin's row, not in this file")
        } else {
            explain(&key, error.inner().message())
        };
        return Err(at_line(error.inner(), problem));
    }
    toml::from_str(&text).map(with_resolved_repos).map_err(syntax)
}

/// Two spellings of one repository's path must meet as one key.
fn with_resolved_repos(mut layer: Value) -> Value {
    if let Some(repos) = layer.get_mut("repos")
        && let Value::Object(entries) = std::mem::replace(repos, Value::Object(Map::new()))
    {
        for (path, entry) in entries {
            let key = AbsolutePath::try_from(path.clone()).ok().and_then(|path| path.to_str().map(String::from));
            overlay(&mut repos[key.unwrap_or(path)], entry);
        }
    }
    layer
}

fn overlay(under: &mut Value, over: Value) {
    match (under, over) {
        (Value::Object(under), Value::Object(over)) => {
            for (key, value) in over.into_iter().filter(|(_, value)| !value.is_null()) {
                overlay(under.entry(key).or_insert(Value::Null), value);
            }
        }
        (under, over) => *under = over,
    }
}
