//! Installs the hosts, and the Node that they need, under `target/e2e`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hosts::Host;
use crate::dist::npm::platform;
use crate::tools;

/// Pi needs 22.19 or later, whatever the machine has.
const NODE_VERSION: &str = "22.22.3";

/// Of the official SDK and of the filesystem server.
const MCP_VERSIONS: [&str; 2] = ["1.32.3", "2026.8.31"];

pub fn node_program() -> PathBuf {
    folder("node", NODE_VERSION).join("bin/node")
}

pub(super) fn host_program(host: &dyn Host) -> PathBuf {
    folder(host.name(), host.package().1).join("node_modules").join(host.program())
}

/// conda-forge's build where `micromamba` is at hand, and otherwise the copy on npm.
pub fn node() -> Result<()> {
    once("node", NODE_VERSION, |folder| {
        if tools::find("micromamba").is_some() {
            return tools::conda_install(folder, &[format!("nodejs={NODE_VERSION}")]);
        }
        let package = format!("node-{}", platform()).replace("darwin-arm64", "bin-darwin-arm64");
        tools::npm_install(folder, &[&format!("{package}@{NODE_VERSION}")])?;
        let programs = Path::new("node_modules").join(package).join("bin");
        Ok(std::os::unix::fs::symlink(programs, folder.join("bin"))?)
    })
}

pub(super) fn host(host: &dyn Host) -> Result<()> {
    let (package, version) = host.package();
    once(host.name(), version, |folder| {
        tools::npm_install(folder, &[&format!("{package}@{version}")])
    })
}

pub(super) fn mcp_packages() -> Result<()> {
    once("mcp", &MCP_VERSIONS.join("-"), |folder| {
        let [sdk, server] = MCP_VERSIONS;
        let sdk = format!("@modelcontextprotocol/sdk@{sdk}");
        tools::npm_install(
            folder,
            &[&sdk, &format!("@modelcontextprotocol/server-filesystem@{server}")],
        )
    })
}

pub(super) fn mcp_packages_folder() -> PathBuf {
    folder("mcp", &MCP_VERSIONS.join("-"))
}

pub fn folder(name: &str, version: &str) -> PathBuf {
    tools::target_dir().join("e2e").join(format!("{name}-{version}"))
}

/// What an interrupted install left behind is thrown away.
pub fn once(name: &str, version: &str, install: impl Fn(&Path) -> Result<()>) -> Result<()> {
    let folder = folder(name, version);
    let finished = folder.join("installed");
    if finished.exists() {
        return Ok(());
    }
    eprintln!("installing {name} {version} in {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    install(&folder)?;
    Ok(fs::write(finished, "")?)
}
