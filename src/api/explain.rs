//! Turns JSON into a typed value, or into a sentence that names the key and the fix.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::text::inert;

/// `null` means absent.
pub fn parse<T: DeserializeOwned>(mut value: Value) -> Result<T, String> {
    // serde would also read a struct from an array.
    if !value.is_object() {
        return Err("expected an object of named values".into());
    }
    drop_nulls(&mut value);
    serde_path_to_error::deserialize(value)
        .map_err(|error| explain(&error.path().to_string(), &error.inner().to_string()))
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}

/// Rewords serde's `message` about `key`.
pub fn explain(key: &str, message: &str) -> String {
    // serde writes: unknown field `typo`, expected one of `first`, `second`
    let mut names = message.split('`').skip(1).step_by(2);
    let problem = if message.starts_with("unknown field")
        && let Some(unknown) = names.next()
        && let Some(nearest) = nearest(unknown, names)
    {
        format!("unknown key `{key}`; the nearest valid one is `{nearest}`")
    } else if key == "." {
        message.to_owned()
    } else {
        format!("`{key}`: {message}")
    };
    let plain = ["a nonzero u64", "a nonzero u16", "a nonzero usize"]
        .iter()
        .fold(problem, |text, rust| text.replace(rust, "a whole number above 0"))
        .replace("expected usize", "expected a whole number")
        .replace("expected u64", "expected a whole number");
    inert(&plain.chars().take(600).collect::<String>())
}

fn nearest<'a>(unknown: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let unknown = unknown.chars().take(100).collect::<String>().to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown, &name.to_lowercase());
    names.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
