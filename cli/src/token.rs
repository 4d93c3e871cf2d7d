//! `motionsync token`: a join token, and the secret that the other commands read too.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use sync_relay::JoinTokens;

use crate::text;

const SECRET_VARIABLE: &str = "MOTIONSYNC_TOKEN_SECRET";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The player's id
    #[arg(long, value_name = "ID")]
    player: String,
    /// The room that it opens
    #[arg(long, value_name = "NAME")]
    room: String,
    /// How long it can be used
    #[arg(long, value_name = "S", default_value = "3600")]
    seconds: u32,
    /// The relay's secret. MOTIONSYNC_TOKEN_SECRET may hold it instead
    #[arg(long, value_name = "FILE")]
    token_secret_file: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let tokens = join_tokens(args.token_secret_file.as_deref())?
        .with_context(|| format!("give --token-secret-file, or set {SECRET_VARIABLE}"))?;
    let expires = SystemTime::now() + Duration::from_secs(args.seconds.into());
    Ok(writeln!(io::stdout(), "{}", tokens.issue(&args.player, &args.room, expires)?)?)
}

/// From the secret in `file`, or else in the environment. It is text, and space around it does not count.
pub(crate) fn join_tokens(file: Option<&Path>) -> anyhow::Result<Option<JoinTokens>> {
    let (secret, source) = match (file, env::var(SECRET_VARIABLE)) {
        (Some(path), _) => (text::read_settings(path), path.display().to_string()),
        (None, Err(env::VarError::NotPresent)) => return Ok(None),
        (None, secret) => (secret.ok().context("it is not UTF-8"), SECRET_VARIABLE.into()),
    };
    let tokens = secret.and_then(|secret| Ok(JoinTokens::new(secret.trim().as_bytes())?));
    tokens.map(Some).with_context(|| format!("cannot use {source}"))
}
