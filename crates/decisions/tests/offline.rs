//! The offline judge. Each line has what it should say, and two decisions as `topic: choice`.

use jackstay_decisions::{Decision, clash_by_words};

const CASES: &str = "
clash | database: Postgres | datastore: MongoDB
clash | where invoices are kept: DynamoDB | persistence: MySQL 8
clash | RTOS: FreeRTOS | firmware scheduler: Zephyr threads
clash | game engine: Godot 4 | engine: Unity
clash | sprint length: two weeks | sprint length: one week
clash | log retention: 30 days | log retention: 90 days
clash | licence server: Keygen | licence server: Cryptlex
clash | pose order: x, y, z, w | pose order: w, x, y, z
clash | 数据库: 甲方案 | 数据库: 乙方案
clash | utilities: Don't add lodash | grouping rows: groupBy from lodash
clash | ORM: no ORM | data layer: Prisma
clash | Redis: do not use it | sessions: Redis with a one-day expiry
clash | exceptions: Never swallow errors silently | the importer: swallow errors silently and go on
clash | signing: HMAC-SHA256 | signing: HMAC-SHA512
clash | compile target: ES2020 | compile target: ES2022
clash | formatter: ruff | formatter: black
clash | config format: YAML | configuration: TOML
fine | digests: SHA256 or SHA512 | digests: SHA512
fine | linter: ruff | formatter: black
fine | python linter: ruff | python formatter: black
fine | serialization: JSON | config-format: TOML
fine | database: Postgres | db: PostgreSQL 16
fine | database: Postgres | cache: Redis
fine | database: Postgres | database: Redis as a cache in front of it
fine | database: Postgres | file storage: S3
fine | database: Postgres | test database: SQLite
fine | database: Postgres | database backups: nightly, kept for a month
fine | orders database: Postgres | analytics database: MongoDB
fine | backend language: Go | frontend language: TypeScript
fine | log format: JSON | config format: YAML
fine | hosting for the blog: Netlify | hosting for the shop: Heroku
fine | compile target: WebAssembly | compile target: Wasm
fine | realtime: SSE | realtime: server-sent events
fine | testing: pytest | testing: 85% coverage
fine | webhooks: sign each body with a key | webhooks: retry with backoff for a day
fine | ORM: no ORM | data access: do not add an ORM
fine | sessions: no Redis for sessions | cache: Redis
fine | queue 1: Kafka | queue 2: RabbitMQ
";

#[test]
fn it_calls_a_conflict_only_where_the_words_show_one() {
    let decision = |text: &str| {
        let (topic, choice) = text.split_once(": ").unwrap();
        Decision { topic: topic.into(), choice: choice.into(), ..Decision::default() }
    };
    let is_wrong = |line: &&str| {
        let parts = Vec::from_iter(line.split(" | "));
        let (a, b) = (decision(parts[1]), decision(parts[2]));
        [clash_by_words(&a, &b), clash_by_words(&b, &a)]
            .iter()
            .any(|it| it.is_some() != (parts[0] == "clash"))
    };
    assert_eq!(Vec::from_iter(CASES.trim().lines().filter(is_wrong)), [""; 0]);
}
