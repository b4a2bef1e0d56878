//! The relay's own folder, where pairings and installs outlast it.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use axum::http::StatusCode;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Refusal;

pub struct Home(PathBuf);

impl Home {
    pub fn open() -> Result<Self, String> {
        let folder = std::env::var_os("IMPROMPTU_RELAY_HOME")
            .and_then(|folder| std::path::absolute(folder).ok())
            .or_else(|| Some(dirs::config_dir()?.join("impromptu")))
            .ok_or("There is no home folder. Set IMPROMPTU_RELAY_HOME to a folder for the relay's files.")?;
        let home = Self(folder);
        let made = DirBuilder::new().recursive(true).mode(0o700).create(home.empty_folder());
        made.map_err(|error| format!("{} cannot be made: {error}.", home.0.display()))?;
        Ok(home)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Where programs run that were given no folder.
    pub fn empty_folder(&self) -> PathBuf {
        self.path("empty")
    }

    pub fn read<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, String> {
        let path = self.path(name);
        let read = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(T::default()),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        read.map_err(|error| format!("{} cannot be read: {error}. Mend or delete it.", path.display()))
    }

    /// Whole or not at all.
    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<(), Refusal> {
        let (path, draft) = (self.path(name), self.path(&format!("{name}.{}", std::process::id())));
        let write = || {
            fs::write(&draft, serde_json::to_vec_pretty(value)?)?;
            fs::rename(&draft, &path)
        };
        write().map_err(|error| {
            Refusal(
                StatusCode::INTERNAL_SERVER_ERROR,
                format!("{} cannot be written: {error}.", path.display()),
            )
        })
    }
}
