//! The calls to a cluster's directory in Redis or Valkey. `directory.lua` has their logic.

use std::sync::Mutex;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, FromRedisValue, RedisError, RedisResult, Script, ScriptInvocation,
};
use sync_core::wire::internal::RelayAddress;
use sync_core::wire::{Properties, PropertyChanges};

use crate::lock;
use crate::server::listing::RoomListing;
use crate::stats::Counter;

/// A store that takes longer than this counts as down. It must be well under a relay's lease.
const TIMEOUT: Duration = Duration::from_secs(1);
const RELAY_KEYS: [&str; 3] = ["motionsync:leases", "motionsync:loads", "motionsync:addresses"];
const ROOM_PREFIX: &str = "motionsync:room:";
/// One call deals with this many rooms, which keeps the store busy for a few milliseconds.
pub(super) const ROOMS_PER_CALL: usize = 500;

/// The cluster's directory could not be reached, or refused a request.
#[derive(Debug, thiserror::Error)]
#[error("the cluster's directory does not answer: {0}")]
pub struct DirectoryError(String);

impl From<RedisError> for DirectoryError {
    fn from(error: RedisError) -> Self {
        Self(error.to_string())
    }
}

impl DirectoryError {
    pub(in crate::server) fn new(cause: &str) -> Self {
        Self(cause.into())
    }
}

/// The directory's word that a room is ours, with the properties that it has stored for it.
pub(in crate::server) struct Claim(pub Option<PropertyChanges>);

pub(in crate::server) enum Placement {
    Here(Claim),
    Elsewhere(RelayAddress),
}

/// What the directory keeps of a room.
pub(super) struct RoomRecord {
    pub name: String,
    pub players: usize,
    pub properties: Option<Vec<u8>>,
}

/// The owner, its address if it is another relay, and the stored properties.
type Answer = (Option<String>, Option<Vec<u8>>, Option<Vec<u8>>);

/// The owner, the number of players, and the stored properties.
type Listed = (Option<String>, Option<usize>, Option<Vec<u8>>);

pub(in crate::server) struct Directory {
    client: Client,
    /// It is dropped at any failure, and the next heartbeat connects again. Until then, calls fail at once.
    connection: Mutex<Option<MultiplexedConnection>>,
    script: Script,
    /// This relay's advertised address, which is its name in the directory.
    me: String,
    pub calls: Counter,
}

impl Directory {
    pub(super) fn new(url: &str, me: &str) -> RedisResult<Self> {
        let (client, script) = (Client::open(url)?, Script::new(include_str!("directory.lua")));
        Ok(Self { client, connection: Mutex::new(None), script, me: me.into(), calls: Counter::default() })
    }

    pub fn is_up(&self) -> bool {
        lock(&self.connection).is_some()
    }

    fn prepare<'a>(&self, operation: &str, rooms: impl IntoIterator<Item = &'a str>) -> ScriptInvocation<'_> {
        let mut call = self.script.prepare_invoke();
        call.key(&RELAY_KEYS).arg(operation).arg(&self.me);
        rooms.into_iter().for_each(|room| _ = call.key(format!("{ROOM_PREFIX}{room}")));
        call
    }

    async fn request<T>(
        &self,
        request: impl AsyncFnOnce(&mut MultiplexedConnection) -> RedisResult<T>,
    ) -> Result<T, DirectoryError> {
        let mut connection =
            lock(&self.connection).clone().ok_or_else(|| DirectoryError::new("there is no connection"))?;
        self.calls.add(1);
        Ok(request(&mut connection).await.inspect_err(|_| *lock(&self.connection) = None)?)
    }

    async fn run<T: FromRedisValue>(&self, call: &ScriptInvocation<'_>) -> Result<T, DirectoryError> {
        self.request(async |connection| call.invoke_async(connection).await).await
    }

    /// Renews this relay's lease. Returns whether the directory has known of it all along, and all relays.
    pub(super) async fn heartbeat(
        &self,
        address: &RelayAddress,
        load: u64,
    ) -> Result<(bool, Vec<RelayAddress>), DirectoryError> {
        let was_up = self.is_up();
        if !was_up {
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(Some(TIMEOUT))
                .set_response_timeout(Some(TIMEOUT));
            let connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
            *lock(&self.connection) = Some(connection);
        }
        let (was_alive, relays): (bool, Vec<Vec<u8>>) =
            self.run(self.prepare("heartbeat", []).arg(load).arg(address.encode())).await?;
        Ok((
            was_up && was_alive,
            relays.iter().filter_map(|relay| RelayAddress::decode(relay).ok()).collect(),
        ))
    }

    /// Finds a room's relay. A room that has none goes to the least loaded if it `can_move`, and else to this one.
    pub(super) async fn place(
        &self,
        room: &str,
        can_move: bool,
    ) -> Result<Option<Placement>, DirectoryError> {
        let (answer,) = self.run(self.prepare("place", [room]).arg(can_move)).await?;
        Ok(self.placement(answer))
    }

    /// Stores rooms that run here, and claims those that have no owner.
    pub(super) async fn save(&self, rooms: &[RoomRecord]) -> Result<Vec<Option<Placement>>, DirectoryError> {
        self.store("save", rooms).await
    }

    /// Takes this relay out of the cluster, and gives its rooms to others.
    pub(super) async fn leave(&self, rooms: &[RoomRecord]) -> Result<Vec<Option<Placement>>, DirectoryError> {
        self.store("leave", rooms).await
    }

    async fn store(
        &self,
        operation: &str,
        rooms: &[RoomRecord],
    ) -> Result<Vec<Option<Placement>>, DirectoryError> {
        let mut call = self.prepare(operation, rooms.iter().map(|room| room.name.as_str()));
        for RoomRecord { players, properties, .. } in rooms {
            call.arg(players).arg(properties.is_some()).arg(properties.as_deref().unwrap_or_default());
        }
        let answers: Vec<Answer> = self.run(&call).await?;
        Ok(answers.into_iter().map(|answer| self.placement(answer)).collect())
    }

    /// Says that rooms have closed.
    pub(super) async fn release(&self, rooms: &[String]) -> Result<(), DirectoryError> {
        self.run(&self.prepare("release", rooms.iter().map(String::as_str))).await
    }

    /// It is `None` if no relay is alive, not even this one.
    fn placement(&self, (owner, address, properties): Answer) -> Option<Placement> {
        Some(match owner? == self.me {
            true => {
                Placement::Here(Claim(properties.and_then(|stored| PropertyChanges::decode(&stored).ok())))
            }
            false => Placement::Elsewhere(RelayAddress::decode(&address?).ok()?),
        })
    }

    pub async fn list(&self) -> Result<Vec<RoomListing>, DirectoryError> {
        let (mut cursor, mut listings) = (0_u64, Vec::new());
        loop {
            let mut scan = redis::cmd("SCAN");
            scan.arg(cursor).arg("MATCH").arg(format!("{ROOM_PREFIX}*")).arg("COUNT").arg(ROOMS_PER_CALL);
            let keys: Vec<String>;
            (cursor, keys) = self.request(async |connection| scan.query_async(connection).await).await?;
            let names = Vec::from_iter(keys.iter().filter_map(|key| key.strip_prefix(ROOM_PREFIX)));
            let records: Vec<Listed> = self.run(&self.prepare("list", names.clone())).await?;
            for (name, (relay, players, stored)) in names.into_iter().zip(records) {
                let (changes, mut properties) =
                    (PropertyChanges::decode(&stored.unwrap_or_default()), Properties::default());
                _ = properties.apply(&changes.unwrap_or_default(), Properties::MAX_ROOM_BYTES);
                // A room has no count from its claim until its relay has opened it, and after it has closed.
                listings.extend(players.map(|players| RoomListing {
                    name: name.into(),
                    relay,
                    players,
                    properties,
                }));
            }
            if cursor == 0 {
                return Ok(listings);
            }
        }
    }
}
