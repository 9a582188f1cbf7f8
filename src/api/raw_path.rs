//! A path as bytes, which survives JSON and is safe to print whatever it holds.

use bstr::ByteSlice;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Ordered by bytes, as git orders paths.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RawPath(Vec<u8>);

impl RawPath {
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn name(&self) -> &[u8] {
        self.0.rsplit_str("/").next().unwrap_or_default()
    }

    /// `name` inside this folder. The empty path is the top of a checkout.
    pub fn child(&self, name: &[u8]) -> Self {
        Self(if self.0.is_empty() { name.to_vec() } else { [&self.0, &b"/"[..], name].concat() })
    }

    /// Whether this is `other` or lies inside it.
    pub fn is_within(&self, other: &RawPath) -> bool {
        let rest = self.0.strip_prefix(other.bytes());
        other.0.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest[0] == b'/')
    }

    pub fn is_within_any<'a>(&self, others: impl IntoIterator<Item = &'a RawPath>) -> bool {
        others.into_iter().any(|other| self.is_within(other))
    }

    /// The folders above a relative path, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = RawPath> {
        self.0.find_iter("/").map(|end| Self::from(&self.0[..end]))
    }

    fn quoted(&self) -> String {
        gix_quote::ansi_c::quote(self.0.as_bstr()).to_str_lossy().into_owned()
    }

    /// Plain when it is UTF-8, otherwise in git's C quoting.
    fn encoded(&self) -> Cow<'_, str> {
        match self.0.to_str() {
            Ok(text) if !text.starts_with('"') => text.into(),
            _ => self.quoted().into(),
        }
    }

    pub fn decode(text: &str) -> Self {
        match gix_quote::ansi_c::undo(text.into()) {
            Ok((bytes, used)) if used == text.len() => Self(bytes.to_vec()),
            _ => Self(text.into()),
        }
    }
}

impl std::ops::Deref for RawPath {
    type Target = Path;
    fn deref(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }
}

impl AsRef<Path> for RawPath {
    fn as_ref(&self) -> &Path {
        self
    }
}

impl AsRef<OsStr> for RawPath {
    fn as_ref(&self) -> &OsStr {
        self.as_os_str()
    }
}

impl From<&[u8]> for RawPath {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&Path> for RawPath {
    fn from(path: &Path) -> Self {
        path.as_os_str().as_bytes().into()
    }
}

impl From<PathBuf> for RawPath {
    fn from(path: PathBuf) -> Self {
        path.as_path().into()
    }
}

impl fmt::Display for RawPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.encoded();
        if text.chars().any(super::text::is_unsafe) { f.pad(&self.quoted()) } else { f.pad(&text) }
    }
}

impl Serialize for RawPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.encoded())
    }
}

impl<'de> Deserialize<'de> for RawPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::decode(&String::deserialize(deserializer)?))
    }
}

impl schemars::JsonSchema for RawPath {
    fn schema_name() -> Cow<'static, str> {
        "Path".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_bytes_survive_json_and_printing(bytes: Vec<u8>) {
            let path = RawPath(bytes);
            let json = serde_json::to_string(&path).unwrap();
            assert_eq!(serde_json::from_str::<RawPath>(&json).unwrap(), path);
            assert_eq!(RawPath::decode(&path.to_string()), path);
            assert!(!path.to_string().chars().any(char::is_control));
        }
    }
}
