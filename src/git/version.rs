//! Which git is installed.

use super::Git;
use crate::error::Result;
use crate::{bail, error};

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Version(u32, u32, u32);

impl Version {
    const OLDEST: Self = Self(2, 39, 0);

    pub fn detect(git: &Git) -> Result<Self> {
        let line = git.bare_command().arg("version").line()?;
        let version = Self::parse(&line)
            .ok_or_else(|| error!(UnsupportedGit, "`git version` printed {line:?}. Put git 2.39 or later on PATH."))?;
        if version < Self::OLDEST {
            bail!(UnsupportedGit, "git {version} is too old. Put git 2.39 or later first on PATH.");
        }
        Ok(version)
    }

    fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.strip_prefix("git version ")?.split(['.', ' ']).map(|part| part.parse().ok());
        Some(Self(numbers.next()??, numbers.next()??, numbers.next().flatten().unwrap_or(0)))
    }

    pub(super) fn has_attr_source(self) -> bool {
        self >= Self(2, 41, 0)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
