//! What is published, what is installed and what is wanted, and the line format that says so.

use std::fmt;

use semver::{Version, VersionReq};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Release {
    pub package: String,
    pub version: Version,
}

/// Some of the releases of one package.
#[derive(Clone, Debug)]
pub struct Range {
    pub package: String,
    pub versions: VersionReq,
}

impl Range {
    pub fn contains(&self, release: &Release) -> bool {
        self.package == release.package && self.versions.matches(&release.version)
    }
}

#[derive(Clone, Debug)]
pub enum Demand {
    Wanted(Range),
    Needs(Release, Range),
    Conflicts(Release, Range),
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub releases: Vec<Release>,
    pub demands: Vec<Demand>,
    /// These need not be published any longer, nor work together.
    pub installed: Vec<Release>,
}

impl Index {
    /// Adds what `text` says. An error gives the line's number and the cause.
    pub fn read(&mut self, text: &str) -> Result<(), String> {
        let mut current = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            self.read_line(line, &mut current).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        Ok(())
    }

    /// `current` is the release that `needs` and `conflicts` speak of.
    fn read_line(&mut self, line: &str, current: &mut Option<Release>) -> Result<(), String> {
        if line.trim_end().contains('\r') {
            return Err("a carriage return alone ends no line: use LF or CRLF".into());
        }
        let words: Vec<&str> = line.split_once('#').map_or(line, |(content, _)| content).split_whitespace().collect();
        let (keyword, package, versions) = match words[..] {
            [] => return Ok(()),
            [keyword, package, ref versions @ ..] if !versions.is_empty() => (keyword, package, versions.join(" ")),
            _ => return Err(format!("expected `KEYWORD PACKAGE VERSIONS`, found {:?}", words.join(" "))),
        };
        let release = || match versions.parse() {
            Ok(version) => Ok(Release { package: package.into(), version }),
            Err(error) => Err(format!("{versions:?} is not a version such as 1.2.0: {error}")),
        };
        let range = || match versions.parse() {
            Ok(versions) => Ok(Range { package: package.into(), versions }),
            Err(error) => Err(format!("{versions:?} is not a range such as ^1.2: {error}")),
        };
        let owner = || current.clone().ok_or_else(|| format!("`{keyword}` must follow a `package` line"));
        match keyword {
            "package" => self.releases.push(current.insert(release()?).clone()),
            "needs" => self.demands.push(Demand::Needs(owner()?, range()?)),
            "conflicts" => self.demands.push(Demand::Conflicts(owner()?, range()?)),
            "want" => self.demands.push(Demand::Wanted(range()?)),
            "installed" => self.installed.push(release()?),
            _ => return Err(format!("{keyword:?} is not one of package, needs, conflicts, want and installed")),
        }
        Ok(())
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.package, self.version)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.package, self.versions)
    }
}
