//! `motionsync token`: a join token, and the secret that the other commands read too.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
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
    #[command(flatten)]
    signer: Signer,
}

/// What a command needs to sign tokens for a relay.
#[derive(clap::Args)]
pub(crate) struct Signer {
    /// The relay's secret, to sign join tokens. MOTIONSYNC_TOKEN_SECRET may hold it instead
    #[arg(long, value_name = "FILE")]
    token_secret_file: Option<PathBuf>,
    /// The `aud` that the relay expects, if any
    #[arg(long, value_name = "TEXT")]
    token_audience: Option<String>,
}

impl Signer {
    pub fn tokens(&self) -> anyhow::Result<Option<JoinTokens>> {
        join_tokens(self.token_secret_file.as_deref(), self.token_audience.as_deref())
    }
}

pub(crate) fn run(args: &Args) -> anyhow::Result<()> {
    let tokens = args
        .signer
        .tokens()?
        .with_context(|| format!("give --token-secret-file, or set {SECRET_VARIABLE}"))?;
    let expires = SystemTime::now() + Duration::from_secs(args.seconds.into());
    Ok(writeln!(io::stdout(), "{}", tokens.issue(&args.player, &args.room, expires)?)?)
}

/// From the secret in `file`, or else in the environment. It is text, and space around it does not count.
pub(crate) fn join_tokens(file: Option<&Path>, audience: Option<&str>) -> anyhow::Result<Option<JoinTokens>> {
    ensure!(audience != Some(""), "`token_audience` is empty");
    let (secret, source) = match (file, env::var(SECRET_VARIABLE)) {
        (Some(path), _) => (text::read_settings(path), path.display().to_string()),
        (None, Err(env::VarError::NotPresent)) => {
            // A relay that starts anyway would let everybody in, although its operator expects tokens.
            ensure!(audience.is_none(), "`token_audience` is given without a token secret");
            return Ok(None);
        }
        (None, secret) => (secret.ok().context("it is not UTF-8"), SECRET_VARIABLE.into()),
    };
    let tokens = secret.and_then(|secret| Ok(JoinTokens::new(secret.trim().as_bytes())?));
    let tokens = tokens.with_context(|| format!("cannot use {source}"))?;
    Ok(Some(audience.into_iter().fold(tokens, JoinTokens::with_audience)))
}
