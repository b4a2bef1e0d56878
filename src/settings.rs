//! The person's choices. Keys are not among them: see `browser::secrets`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::design::{Brief, HouseStyle};
use crate::llm::{self, Effort, PRESETS, Preset, Protocol};
use crate::text::loose_json;
use crate::tools::catalog::SourceChoice;
use crate::tools::mcp::{self, ServerConfig};
use crate::tools::usage::Price;

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub provider: Option<Provider>,
    /// Every base URL that was saved in this browser. A restored session cannot send its work to another.
    pub addresses: BTreeSet<String>,
    /// The colours and type of the latest apps, which the Director avoids. Nothing of what they were about.
    pub recent_looks: Vec<String>,
    /// Their headers are secrets, and kept as such.
    pub servers: Vec<ServerConfig>,
    /// The addresses of those servers that `tools.install` added.
    pub installed: BTreeSet<String>,
    pub apis: Vec<ApiConfig>,
    /// By name. Their content is in the database.
    pub skills: BTreeSet<String>,
    /// Which sources are on, by id. A backup does not restore this.
    pub switched: BTreeMap<String, bool>,
    pub sources: BTreeMap<String, SourceChoice>,
    /// By model.
    pub prices: BTreeMap<String, Price>,
    pub styles: Vec<HouseStyle>,
    /// The name of the one in use. Empty for none, and `None` for the deployment's.
    pub style: Option<String>,
    pub dictate: bool,
    pub speak: bool,
}

/// An OpenAPI connection. Its operations are in the database, and its credential is a secret.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiConfig {
    pub name: String,
    pub base_url: String,
    pub auth: impromptu_connectors::Auth,
}

/// `config.json`: a deployment's defaults.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Config {
    pub provider: Option<Provider>,
    /// Where this deployment serves its OAuth client metadata, if it does.
    pub client_metadata_url: Option<String>,
    #[serde(skip)]
    pub styles: Vec<HouseStyle>,
    /// The name of the house style that is in use until the person chooses.
    pub style: Option<String>,
    #[serde(skip)]
    pub servers: Vec<ServerConfig>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Provider {
    pub protocol: Protocol,
    pub base_url: String,
    pub model: String,
    #[serde(default)]
    pub roles: BTreeMap<Role, RoleChoice>,
    /// How many parts may be drawn at once.
    #[serde(default)]
    pub concurrency: Option<usize>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct RoleChoice {
    /// Empty for the provider's main model.
    pub model: String,
    pub effort: Option<Effort>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Role {
    Director,
    Researcher,
    Generator,
    Editor,
    Builder,
    Planner,
}

impl Settings {
    /// Takes from a backup what is not set here. Its provider is used only once the person has saved it.
    pub fn restore(&mut self, backed_up: Self) {
        self.provider = self.provider.take().or(backed_up.provider);
        for server in backed_up.servers {
            if self.servers.iter().all(|known| known.name != server.name) {
                self.switched.insert(format!("mcp.{}", server.name), false);
                self.servers.push(server);
            }
        }
        for api in backed_up.apis {
            if self.apis.iter().all(|known| known.name != api.name) {
                self.apis.push(api);
            }
        }
        self.skills.extend(backed_up.skills);
        self.style = self.style.take().or(backed_up.style);
        for own in std::mem::replace(&mut self.styles, backed_up.styles) {
            self.save_style(own);
        }
        self.sources = backed_up.sources.into_iter().chain(std::mem::take(&mut self.sources)).collect();
        self.prices = backed_up.prices.into_iter().chain(std::mem::take(&mut self.prices)).collect();
    }

    /// Some services put the key in the address's query.
    pub fn for_backup(mut self) -> Self {
        self.installed.clear();
        for server in &mut self.servers {
            server.url.truncate(server.url.find('?').unwrap_or(server.url.len()));
        }
        self
    }

    pub fn save_style(&mut self, style: HouseStyle) {
        match self.styles.iter_mut().find(|known| known.name == style.name) {
            Some(known) => *known = style,
            None => self.styles.push(style),
        }
    }

    pub fn remember_look(&mut self, brief: &Brief) {
        let look =
            format!("{} with {}, in {}", brief.palette.bg, brief.palette.accent, brief.typography.display);
        self.recent_looks.insert(0, look);
        self.recent_looks.truncate(4);
    }
}

impl Role {
    pub const ALL: [Self; 6] =
        [Self::Director, Self::Researcher, Self::Generator, Self::Editor, Self::Builder, Self::Planner];

    pub fn name(self) -> &'static str {
        ["Director", "Researcher", "Generator", "Editor", "Builder", "Planner"][self as usize]
    }

    /// Thinking comes before the first byte, so the person waits for all of it.
    pub fn default_effort(self) -> Effort {
        match self {
            Self::Director | Self::Editor => Effort::Lowest,
            Self::Researcher | Self::Generator | Self::Builder | Self::Planner => Effort::Low,
        }
    }
}

impl Provider {
    pub fn new(protocol: Protocol, base_url: &str, model: &str) -> Self {
        Self {
            protocol,
            base_url: base_url.to_owned(),
            model: model.to_owned(),
            roles: BTreeMap::new(),
            concurrency: None,
        }
    }

    pub fn from_preset(preset: &Preset) -> Self {
        Self::new(preset.protocol, preset.base_url, preset.model)
    }

    pub fn preset(&self) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| preset.base_url == self.base_url)
    }

    pub fn model_for(&self, role: Role) -> &str {
        self.roles
            .get(&role)
            .map(|choice| &choice.model)
            .filter(|model| !model.is_empty())
            .unwrap_or(&self.model)
    }

    pub fn effort_for(&self, role: Role) -> Effort {
        self.roles.get(&role).and_then(|choice| choice.effort).unwrap_or(role.default_effort())
    }

    /// With what was typed tidied, or why it cannot be used.
    pub fn checked(mut self) -> Result<Self, String> {
        self.base_url = llm::normalize_base_url(&self.base_url, self.protocol)?;
        for model in self.roles.values_mut().map(|choice| &mut choice.model).chain([&mut self.model]) {
            *model = model.trim().to_owned();
        }
        if self.model.is_empty() {
            return Err("Choose a model from the list, or type its name.".to_owned());
        }
        Ok(self)
    }
}

impl Config {
    pub fn read(text: &str) -> Result<Self, String> {
        let read = || {
            let mut config: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
                .map_err(|error| error.to_string())?;
            config.provider = config.provider.map(Provider::checked).transpose()?;
            let servers = loose_json(text).map(|mut fields| fields["mcpServers"].take());
            if let Some(servers) =
                servers.filter(|servers| servers.as_object().is_some_and(|named| !named.is_empty()))
            {
                config.servers =
                    mcp::read_config(&serde_json::json!({"mcpServers": servers}).to_string())?.servers;
            }
            if let Some(styles) = loose_json(text).and_then(|fields| fields.get("styles").cloned()) {
                config.styles = HouseStyle::read(&styles.to_string())?;
            }
            Ok(config)
        };
        read().map_err(|reason: String| format!("This site's config.json was not used: {reason}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_config_gives_a_provider_or_names_its_fault() {
        let config = r#"{"provider": {"protocol": "openai-chat", "baseUrl": "http://127.0.0.1:1234/v1/", "model": "m", "concurrency": 1}}"#;
        assert_eq!(Config::read(config).unwrap().provider.unwrap().base_url, "http://127.0.0.1:1234/v1");
        assert!(
            Config::read(&config.replace("openai-chat", "grpc")).is_err_and(|error| error.contains("grpc"))
        );
    }

    #[test]
    fn a_role_falls_back_to_the_main_model_and_its_own_effort() {
        let mut provider = Provider::from_preset(&PRESETS[0]);
        provider.roles.insert(Role::Director, RoleChoice { model: "small".into(), effort: None });
        assert_eq!(
            (provider.model_for(Role::Director), provider.effort_for(Role::Director)),
            ("small", Effort::Lowest)
        );
        assert_eq!(provider.model_for(Role::Editor), PRESETS[0].model);
    }
}
