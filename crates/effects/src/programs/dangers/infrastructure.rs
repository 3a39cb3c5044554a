//! Clouds, clusters, infrastructure and hosting.

use jackstay_model::Hazard;

use super::{Danger, Group, Outcome, danger};

pub static GROUPS: &[Group] = &[
    Group {
        outcome: Outcome::Hazard(Hazard::CloudCli, "could do anything in a cloud account"),
        dangers: CLOUDS,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::Infrastructure, "changes a cluster"),
        dangers: CLUSTERS,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::Infrastructure, "changes live infrastructure"),
        dangers: PROVISIONING,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::Infrastructure, "changes a hosted service"),
        dangers: HOSTING,
    },
    Group {
        outcome: Outcome::Hazard(Hazard::RemoteGit, "forces or deletes on a git remote"),
        dangers: FORGE_REFS,
    },
];

/// The verbs with which nearly every hosting tool changes something, alone or after a `:` or `-`.
const CHANGES: &str = "\
    .. create|delete|destroy|remove|rm|del|deploy|redeploy|apply|update|upgrade|set|unset|put|add, \
    .. scale|restart|stop|kill|terminate|rollback|promote|reset|purge|prune|upload|push|publish, \
    .. revoke|rotate|disable|drain|patch|edit|resize|reboot|rebuild|restore|drop|suspend|launch, \
    .. detach|power-off|poweroff|shutdown|import|replace|unlock|wipe|teardown|undeploy|down|up, \
    .. *:create|*:delete|*:destroy|*:remove|*:set|*:unset|*:add|*:update|*:scale|*:restart|*:stop, \
    .. *:kill|*:rollback|*:promote|*:reset|*:push|*:restore|*:disable|*:rotate|*:clear|*:off|*:on, \
    .. delete-*|delete*|*-delete|remove-*|create-*|update-*|terminate-*|destroy-*|*:deploy|*:release";

/// What such tools do on this machine alone.
const LOCAL: &str = "\
    --local, auth|login|logout|completion|context|profile|plugin|plugins|plugins:*|telemetry, \
    init|dev|build|serve|emulators:*|update|upgrade|version|config|configure|logs|local";

const TARGET_VALUED: &str =
    "-a --app -e --env --environment --project -P --stage --profile --context --org --scope";

const KUBERNETES_VALUED: &str = "-n --namespace --context --kube-context --cluster --user";

const CLOUDS: &[Danger] = &[danger("aws aws2 awscli az azure-cli azure.cli gcloud")
    .stops("aws s3 ls; az login; gcloud projects list")];

const CLUSTERS: &[Danger] = &[
    danger("kubectl oc kubecolor microk8s.kubectl").valued(KUBERNETES_VALUED)
        .when(
            "apply|create|delete|replace|patch|edit|scale|autoscale|set|label|annotate|taint|expose|run, \
             drain|cordon|uncordon|new-app|new-project|start-build|adm|debug, \
             rollout restart|undo|pause|resume, certificate approve|deny",
        )
        .unless("--local, apply view-last-applied, adm top")
        .stops("kubectl -n web delete pod api; kubectl rollout restart deploy/api")
        .passes("kubectl get pods; kubectl rollout status deploy/api; kubectl apply --dry-run=client -f x"),
    danger("helm").valued(KUBERNETES_VALUED)
        .when("install|upgrade|uninstall|un|delete|del|rollback")
        .stops("helm -n web uninstall api")
        .passes("helm list; helm template .; helm repo add x y"),
    danger("helmfile skaffold tilt devspace garden kapp tanka tk werf")
        .when("apply|sync|destroy|delete|deploy|run|down|purge|converge|dismiss|prune")
        .stops("helmfile -e prod destroy")
        .passes("helmfile diff"),
    danger("argocd flux istioctl linkerd cilium kn nomad consul vault kops eksctl talosctl rancher")
        .valued(TARGET_VALUED)
        .when(CHANGES)
        .unless(LOCAL)
        .stops("argocd app delete web; eksctl delete cluster; vault kv put secret/x a=1")
        .passes("argocd app list; vault status"),
    danger("argocd flux istioctl nomad vault kubeadm")
        .when("app sync, reconcile|bootstrap|install|uninstall, run, job run, write, operator seal|rekey, \
            reset|init|join")
        .stops("argocd app sync web; kubeadm reset; nomad job run x")
        .passes("flux get all"),
    danger("docker")
        .when("stack deploy|rm|remove|down, service create|rm|remove|update|scale|rollback, swarm leave, \
            node|secret rm")
        .stops("docker stack rm web")
        .passes("docker service ls"),
];

const PROVISIONING: &[Danger] = &[
    danger("terraform tofu terragrunt terraspace")
        .when(
            "apply|destroy|import|taint|untaint|force-unlock|up|down, state rm|mv|push|replace-provider, \
             workspace delete, run-all|run|stack apply|destroy, apply-all|destroy-all",
        )
        .stops("terraform -chdir=infra apply; terragrunt run-all destroy; tofu state rm x")
        .passes("terraform plan -destroy; terraform state list; terraform init"),
    danger("pulumi")
        .when("up|update|destroy|down|import|cancel|refresh, stack rm|import, state delete|unprotect|rename|move")
        .unless("--preview-only")
        .stops("pulumi up -y; pulumi stack rm dev")
        .passes("pulumi preview"),
    danger("cdk aws-cdk cdktf cdklocal sam serverless sls sst chalice zappa azd amplify ampx eb architect")
        .when("deploy|destroy|bootstrap|delete|remove|sync|rollback|undeploy|up|down|provision|push|publish|terminate")
        .stops("cdk deploy; sls remove; azd down")
        .passes("cdk synth; sam build"),
    danger("ansible-playbook ansible-pull")
        .unless("-C|--check|--syntax-check|--list-*|--version")
        .stops("ansible-playbook -i prod site.yml")
        .passes("ansible-playbook --check site.yml"),
    danger("ansible").when("-a|--args").unless("-C|--check")
        .stops("ansible all -a reboot").passes("ansible all -m ping"),
    danger("salt salt-call puppet knife nixops colmena kamal cap mina dep")
        .when(".. apply|deploy|deploy:*|redeploy|destroy|delete|remove|rollback|state.apply|state.highstate|cmd.run")
        .unless("--noop")
        .stops("cap production deploy; kamal remove")
        .passes("kamal details"),
];

const HOSTING: &[Danger] = &[
    // These matter where the user has lifted the ban on the cloud CLIs.
    danger("aws aws2 awscli")
        .valued("--profile --region --output --query --endpoint-url")
        .when("* *")
        .unless(
            "* describe*|list*|get*|head-*|ls|wait|help|query|scan|select*|search*|lookup*|tail|presign, \
             * batch-get*|filter-*|validate*|simulate*|estimate*|preview*|test-*, s3 cp|sync s3:* .*|/*|-, \
             s3 cp|sync s3:* !s3:*",
        )
        .stops("aws --profile prod s3 rm s3://x; aws ec2 terminate-instances; aws s3 cp a s3://x")
        .passes("aws s3 ls; aws --region x ec2 describe-instances; aws s3 cp s3://x/a ./a"),
    danger("az azure-cli azure.cli gcloud")
        .valued("-n --name -g --resource-group --project --subscription --zone --region --format")
        .when("*")
        .unless(
            "^ list|list-*|show|show-*|describe|get|get-*|read|tail|ls|cat|exists|wait|search*|download*, \
             ^ print-*|access|what-if|validate, version|info|find|topic, deploy ^ list|describe, \
             storage cp|rsync gs:* !gs:*|s3:*",
        )
        .stops("az group delete -n list; gcloud run deploy web")
        .passes("az vm list; gcloud compute instances describe web"),
    danger(
        "heroku fly flyctl vercel vc netlify netlify-cli ntl wrangler firebase firebase-tools railway \
         render dokku doctl hcloud linode-cli lin vultr-cli scw civo exo oci ibmcloud aliyun openstack \
         cf koyeb northflank modal convex fastly akamai flarectl cloudflared stripe twilio snow \
         databricks confluent aiven avn upstash shopify forge vapor eas",
    )
    .valued(TARGET_VALUED)
    .when(CHANGES)
    .unless(LOCAL)
    .stops("heroku apps:destroy app; fly secrets set A=1; wrangler kv key delete k; doctl compute droplet delete 1")
    .passes("heroku logs --tail; fly status; wrangler dev; firebase emulators:start; vercel env pull"),
    danger("vercel vc").when("--prod|--production|--yes").unless("build|pull|dev|link|ls|list|env|inspect|logs")
        .stops("vercel --prod").passes("vercel build --prod"),
    danger("wrangler").when("d1 execute|migrations --remote").unless("d1 migrations list")
        .stops("wrangler d1 migrations apply db --remote"),
    danger("supabase")
        .when("projects|branches|functions|secrets|storage|domains delete|rm|unset|set|deploy|create, db push")
        .unless("--local")
        .stops("supabase projects delete x; supabase db push")
        .passes("supabase start; supabase functions serve"),
    danger("atlas").when("clusters|projects|dbusers delete|create|update|pause").stops("atlas clusters delete main"),
    danger("gsutil s3cmd s5cmd mc azcopy b2 ossutil")
        .when("rm|rb|del|remove|delete*|mv|rsync|sync|mirror|mb|put|setacl|setpolicy, \
            acl|iam|lifecycle set|ch, cp|copy * gs:*|s3:*")
        .unless("rsync gs:* !gs:*|s3:*")
        .stops("gsutil -m rm -r gs://x; s3cmd del s3://x; gsutil cp a gs://x")
        .passes("gsutil ls; gsutil cp gs://x/a ."),
    danger("gh glab")
        .when(
            "repo delete|archive|rename|edit|transfer, repo deploy-key add|delete, \
             release delete|delete-asset, issue delete|transfer, pr|mr merge --admin, \
             secret|variable set|delete|remove, ssh-key|gpg-key add|delete, workflow disable, \
             run|gist|label|project|codespace|ci delete",
        )
        .stops("gh repo delete acme/app; gh secret set TOKEN; gh release delete v1")
        .passes("gh pr create --fill; gh run list; gh issue close 3"),
    danger("hub tea").when("delete, repo|repos|release delete").stops("hub delete acme/app"),
];

const FORGE_REFS: &[Danger] =
    &[danger("gh").when("repo sync --force").stops("gh repo sync --force").passes("gh repo sync")];
