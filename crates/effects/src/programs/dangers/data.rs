//! Databases, queues, volumes and backups; and work kept outside git.

use jackstay_model::Hazard;

use super::{Danger, Group, Outcome, danger};

pub static GROUPS: &[Group] = &[
    Group {
        outcome: Outcome::Hazard(Hazard::DataLoss, "drops or empties a database"),
        dangers: DATABASES,
    },
    Group { outcome: Outcome::Hazard(Hazard::DataLoss, "destroys stored data"), dangers: VOLUMES },
    Group {
        outcome: Outcome::Hazard(Hazard::LosesWork, "throws away unsaved work"),
        dangers: OTHER_VERSION_CONTROL,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::HistoryRewrite, "rewrites history"),
        dangers: HISTORY,
    },
];

const DATABASES: &[Danger] = &[
    danger("dropdb dropuser pg_dropcluster pg_resetwal").stops("dropdb app"),
    danger("pg_restore").when("-c|--clean").unless("-l|--list")
        .stops("pg_restore --clean -d app x").passes("pg_restore -d app x"),
    danger("mysqladmin mariadb-admin").when("drop").stops("mysqladmin -u root drop app").passes("mysqladmin ping"),
    danger("mongorestore mongoimport").when("--drop").stops("mongorestore --drop dump").passes("mongorestore dump"),
    danger("prisma")
        .when("migrate reset, db push --force-reset|--accept-data-loss")
        .stops("prisma migrate reset; prisma db push --force-reset")
        .passes("prisma migrate dev; prisma db push"),
    danger("rails rake")
        .when(
            ".. db:drop*|db:reset*|db:purge*|db:truncate_all|db:schema:load*|db:structure:load, \
             .. db:migrate:reset|db:seed:replant|db:setup, db:migrate version=0",
        )
        .stops("rails db:drop; rake db:create db:schema:load")
        .passes("rails db:migrate; rails db:rollback"),
    danger("manage.py django-admin django")
        .when("flush|reset_db|reset_schema|drop_test_database, migrate * zero")
        .stops("django-admin flush --noinput; django-admin migrate shop zero")
        .passes("django-admin migrate; django-admin sqlflush"),
    danger("alembic flask aerich")
        .when(".. downgrade base, db drop|reset|drop-all, drop-db|reset-db")
        .stops("alembic downgrade base; flask db downgrade base")
        .passes("alembic upgrade head; alembic downgrade -1"),
    danger("artisan sail ace")
        .when(".. migrate:fresh|migrate:reset|migrate:refresh|db:wipe|db:truncate|migration:fresh|migration:reset")
        .stops("sail artisan db:wipe")
        .passes("sail artisan migrate"),
    danger("console symfony doctrine")
        .when(".. *:database:drop|*:schema:drop|*:schema-tool:drop|d:d:d, .. doctrine:fixtures:load")
        .unless("--append, --dump-sql")
        .stops("symfony console doctrine:database:drop --force")
        .passes("symfony console doctrine:migrations:migrate"),
    danger("sequelize sequelize-cli typeorm* mikro-orm")
        .when("db:drop|db:migrate:undo:all|db:seed:undo:all|schema:drop|schema:fresh|migration:fresh")
        .stops("sequelize db:drop; typeorm -d src/db.ts schema:drop")
        .passes("sequelize db:migrate"),
    danger("knex").when("migrate:rollback --all").stops("knex migrate:rollback --all").passes("knex migrate:latest"),
    danger("drizzle-kit").when("push* --force, drop").stops("drizzle-kit push --force").passes("drizzle-kit generate"),
    danger("mix").when(".. ecto.drop|ecto.reset|ash.reset, ecto.rollback --all")
        .stops("mix ecto.reset").passes("mix ecto.migrate"),
    danger("diesel sqlx cargo sea-orm-cli")
        .when("database|db drop|reset, sqlx database|db drop|reset, migration revert|redo --all, \
            migrate fresh|reset|refresh")
        .stops("diesel database reset; cargo sqlx database drop")
        .passes("sqlx migrate run"),
    danger("dotnet dotnet-ef")
        .when(".. database drop, .. database update 0")
        .stops("dotnet ef database drop -f")
        .passes("dotnet ef database update"),
    danger("flyway liquibase mvn mvnw gradle gradlew")
        .when(".. flyway:clean|flywayclean|dropall|drop-all|liquibase:dropall")
        .stops("liquibase dropAll; mvn flyway:clean")
        .passes("mvn clean"),
    danger("flyway").when("clean").stops("flyway clean").passes("flyway migrate"),
    danger("goose dbmate migrate soda atlas")
        .when(".. drop|reset, .. down-to 0, .. down -all, schema clean")
        .stops("dbmate drop; migrate -path m -database x down -all")
        .passes("dbmate up; goose status"),
    danger("supabase")
        .when("db reset, stop --no-backup")
        .stops("supabase db reset")
        .passes("supabase db diff; supabase stop"),
    danger("wp drush")
        .when("db reset|drop|clean, site empty, sql-drop|sql:drop|site:install")
        .stops("wp db reset --yes")
        .passes("wp db check"),
    danger("influx cbt bq turso neonctl neon pscale edgedb gel rethinkdb")
        .when(".. delete|deletetable|destroy|drop|wipe|rm|reset")
        .stops("influx bucket delete -n m; bq rm -r data; turso db destroy app")
        .passes("bq ls"),
    danger("kafka-topics* kafka-consumer-groups*").when("--delete")
        .stops("kafka-topics.sh --delete --topic t").passes("kafka-topics.sh --list"),
    danger("kafka-delete-records*").stops("kafka-delete-records.sh --offset-json-file x"),
    danger("rabbitmqctl rabbitmqadmin rpk nats celery")
        .when(".. reset|force_reset|purge*|delete*|rm")
        .stops("rabbitmqctl purge_queue jobs; celery -A app purge")
        .passes("rabbitmqctl list_queues"),
    danger("etcdctl").when("del|rm, member remove, snapshot restore")
        .stops("etcdctl del --prefix /").passes("etcdctl get /"),
    danger("nodetool").when("decommission|removenode|assassinate|clearsnapshot")
        .stops("nodetool decommission").passes("nodetool status"),
];

const VOLUMES: &[Danger] = &[
    danger("docker podman nerdctl")
        .when(
            "volume rm|remove|prune, system prune --volumes|-a|--all, system reset, \
             compose down|rm -v|--volumes, compose up -V|--renew-anon-volumes, \
             rm -v|--volumes, container rm -v|--volumes, machine rm|reset",
        )
        .stops("docker volume rm data; docker compose -f dev.yml down -v; docker system prune -af")
        .passes("docker compose down; docker image prune; docker rm web; docker volume ls"),
    danger("docker-compose podman-compose")
        .when("down|rm -v|--volumes")
        .stops("docker-compose down --volumes")
        .passes("docker-compose down"),
    danger("vagrant multipass virsh vboxmanage limactl colima lxc incus minikube kind k3d orb ddev lando")
        .when(".. destroy|delete|purge|undefine|unregistervm|vol-delete|pool-delete|vol-wipe")
        .stops("vagrant destroy -f; kind delete cluster")
        .passes("vagrant up; minikube status"),
    danger("zfs zpool").when("destroy|rollback|labelclear").stops("zfs destroy -r tank/data").passes("zfs list"),
    danger("btrfs").when("subvolume|sub delete|del")
        .stops("btrfs subvolume delete /data").passes("btrfs subvolume list /"),
    danger("restic borg kopia tmutil duplicity velero")
        .when(".. forget|prune|delete*|remove-*")
        .stops("restic forget --keep-last 1; tmutil deletelocalsnapshots /")
        .passes("restic snapshots"),
    danger("trash-empty").stops("trash-empty"),
];

const OTHER_VERSION_CONTROL: &[Danger] = &[
    danger("hg sl")
        .when("revert|purge|clean|strip|rollback, update|up|goto -C|--clean")
        .unless("-p|--print|-n")
        .stops("hg revert --all; hg update -C")
        .passes("hg update; hg status"),
    danger("svn")
        .when("revert, cleanup --remove-unversioned|--remove-ignored, rm|delete --force")
        .stops("svn revert -R .")
        .passes("svn update"),
];

const HISTORY: &[Danger] = &[danger("git-filter-repo git_filter_repo bfg")
    .unless("--analyze, --version")
    .stops("bfg --delete-files x")
    .passes("git-filter-repo --analyze")];
