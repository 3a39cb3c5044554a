//! Releases that cannot be taken back, and their withdrawal.

use jackstay_model::Hazard;

use super::{Danger, Group, Outcome, danger};

pub static GROUPS: &[Group] = &[Group {
    outcome: Outcome::Hazard(Hazard::Publish, "publishes or withdraws a release"),
    dangers: REGISTRIES,
}];

const REGISTRIES: &[Danger] = &[
    danger("npm pnpm yarn bun")
        .when("publish|unpublish|deprecate, npm publish, dist-tag add|rm, owner add|rm, \
            access set|grant|revoke|public, token revoke")
        .stops("npm publish; yarn npm publish; pnpm -r publish; npm unpublish x@1")
        .passes("npm pack; npm publish --dry-run; npm owner ls"),
    danger("cargo")
        .when("publish|yank, owner -a|-r|--add|--remove, release -x|--execute, workspaces|ws publish")
        .unless("-n")
        .stops("cargo +stable publish -p app; cargo yank --version 1.0.0")
        .passes("cargo package"),
    danger(
        "uv poetry hatch flit pdm rye maturin lerna changeset changesets nx rush jsr deno vsce ovsx \
         dart flutter wasm-pack elm luarocks stack cabal conan anaconda twine expo",
    )
    .when("publish|unpublish|upload, pub publish, release publish")
    .stops("uv publish; twine upload dist/a.whl; dart pub publish")
    .passes("uv build; twine check dist/a.whl"),
    danger("setup.py").when(".. upload|register").stops("python setup.py sdist upload").passes("python setup.py sdist"),
    danger("gem").when("push|yank").stops("gem push a.gem").passes("gem build"),
    danger("rake").when("release").stops("rake release").passes("rake test"),
    danger("dotnet nuget choco").when("nuget push|delete, push|delete")
        .stops("dotnet nuget push a.nupkg").passes("dotnet publish"),
    danger("mvn mvnw")
        .when(".. deploy|deploy:*|release:perform|nexus-staging:release|jib:build")
        .stops("mvn clean deploy")
        .passes("mvn clean install"),
    danger("gradle gradlew sbt lein").valued("--group --task -x")
        .when(".. publish*|*:publish*|uploadarchives|deploy|sonatyperelease|ci-release")
        .unless(".. *local|publishm2")
        .stops("gradle build publish")
        .passes("gradle publishToMavenLocal"),
    danger("mix rebar3").when("hex.publish|hex.retire, hex publish").stops("mix hex.publish").passes("mix hex.build"),
    danger("pod").when("trunk push|delete|deprecate, repo push").stops("pod trunk push").passes("pod install"),
    danger("docker podman nerdctl buildah docker-compose helm oras crane ko")
        .when("push, image|manifest|compose push, build|buildx --push")
        .stops("docker push acme/app; docker buildx build --push .")
        .passes("docker build ."),
    danger("gh glab hub")
        .when("release create|upload, repo create --public --push")
        .unless("-d|--draft")
        .stops("gh release create v1")
        .passes("gh release list; gh release create v1 --draft"),
    danger("semantic-release release-it np gh-pages").unless("-d|--preview|--version").stops("semantic-release"),
    danger("goreleaser").when("release").unless("--snapshot|--skip*")
        .stops("goreleaser release").passes("goreleaser release --snapshot"),
    danger("fastlane eas snapcraft mkdocs hf huggingface-cli dput")
        .when(".. deliver|supply|pilot|release|submit|upload*|gh-deploy")
        .stops("eas submit; mkdocs gh-deploy")
        .passes("mkdocs build"),
];
