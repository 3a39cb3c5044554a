//! Containers, clusters, infrastructure, services and databases.

use super::{Program, Style, program};

#[rustfmt::skip]
pub static PROGRAMS: &[Program] = &[
    program("docker", "--context|-c= --host|-H= --config= --log-level|-l=")
        .subcommands(&[
            ("rm, container rm, container remove", "--force|-f --volumes|-v --link|-l"),
            ("rmi, image rm, image remove", "--force|-f"),
            ("run, container run", "--detach|-d --interactive|-i --tty|-t --volume|-v= --publish|-p= --env|-e= \
                --user|-u= --workdir|-w= --network|--net= --name= --mount= --entrypoint= --env-file= --platform="),
            ("exec, container exec", "--detach|-d --interactive|-i --tty|-t --env|-e= --user|-u= --workdir|-w="),
            ("build, image build, buildx build, builder build", "--tag|-t= --file|-f= --build-arg= --target="),
            ("push, image push", "--all-tags|-a"),
            ("pull, image pull", "--all-tags|-a"),
            ("stop, container stop", ""), ("kill, container kill", "--signal|-s="), ("restart, container restart", ""),
            ("ps, container ls, container ps, container list", "--all|-a --quiet|-q --filter|-f="),
            ("system prune", "--all|-a --force|-f"), ("image prune", "--all|-a --force|-f"),
            ("volume prune", "--all|-a --force|-f"), ("volume rm, volume remove", "--force|-f"),
            ("network rm, network remove", "--force|-f"),
            ("compose", "--file|-f= --project-name|-p= --profile= --env-file= --project-directory="),
            ("compose down", "--volumes|-v --rmi= --timeout|-t="),
            ("compose up", "--detach|-d --renew-anon-volumes|-V"),
            ("compose rm", "--force|-f --stop|-s --volumes|-v"),
            ("compose logs", "--follow|-f --tail|-n="),
        ])
        .examples(&[
            "docker rm -f => docker --context x container rm --force a",
            "docker compose down -v => docker-compose -f a.yml down --volumes",
            "docker compose down -v /> docker compose down",
            "docker rm /> docker run --rm image rm a",
        ]),
    program("kubectl oc", "--namespace|-n= --context= --kubeconfig= --cluster= --output|-o= --selector|-l= \
            --filename|-f= --kustomize|-k= --all-namespaces|-A --container|-c= --grace-period= --help|-h")
        .subcommands(&[
            ("delete", ""), ("apply", ""), ("scale", "--replicas="), ("exec", "--stdin|-i --tty|-t"),
            ("logs", "--follow|-f --previous|-p"), ("rollout restart", ""), ("config use-context, config use", ""),
            ("delete namespace, delete namespaces, delete ns", ""),
            ("delete pod, delete pods, delete po", ""),
            ("delete deployment, delete deployments, delete deploy", ""),
            ("delete service, delete services, delete svc", ""),
            ("delete pvc, delete persistentvolumeclaim, delete persistentvolumeclaims", ""),
            ("delete secret, delete secrets", ""), ("get secret, get secrets", ""),
        ])
        .examples(&[
            "kubectl delete namespace => kubectl --context a delete ns web",
            "kubectl delete -n prod => kubectl --namespace=prod delete pod a",
            "kubectl delete -n prod /> kubectl -n dev delete pod prod",
            "kubectl apply /> kubectl apply -f a --dry-run=client",
            "kubectl apply => kubectl apply -f a --dry-run=none",
        ]),
    program("helm", "--namespace|-n= --kube-context= --kubeconfig= --values|-f= --set= --version= --help|-h")
        .subcommands(&[("uninstall, un, delete, del", ""), ("upgrade", "--install|-i"), ("list, ls", "")])
        .examples(&["helm uninstall => helm -n web del api"]),
    program("terraform tofu", "-chdir= -var= -var-file= -target= -out= -replace= -help|-h")
        .style(Style::SingleDash)
        .subcommands(&[("apply", ""), ("destroy", ""), ("state rm", ""), ("workspace delete", "")])
        .examples(&[
            "terraform apply -auto-approve => terraform -chdir=a apply --auto-approve=true",
            "terraform apply -auto-approve /> terraform apply -auto-approve=false",
            "terraform destroy => terraform apply -destroy",
            "terraform destroy /> terraform plan -destroy",
        ]),
    program("aws", "--profile= --region= --output= --endpoint-url= --query= --dry-run|--dryrun")
        .subcommands(&[("s3 rm", ""), ("s3 sync", "")])
        .examples(&["aws s3 rm --recursive => aws --profile a s3 rm s3://b --recursive",
            "aws s3 rm /> aws s3 rm s3://b --dryrun"]),
    program("ansible-playbook", "--inventory|-i= --limit|-l= --tags|-t= --extra-vars|-e= --dry-run|--check|-C \
        --help|-h")
        .examples(&["ansible-playbook -i prod => ansible-playbook a.yml --inventory=prod"]),
    program("systemctl", "--host|-H= --type|-t= --force|-f --help|-h")
        .subcommands(&[("restart", ""), ("stop", "")])
        .examples(&["systemctl stop db => sudo systemctl --user stop db"]),
    program("apt apt-get", "--yes|-y|--assume-yes --option|-o= --dry-run|-s|--simulate --quiet|-q --help|-h")
        .subcommands(&[("install", ""), ("remove", "")])
        .examples(&["apt install => sudo apt-get -y install jq"]),
    program("brew", "--force|-f --dry-run|-n --help|-h")
        .subcommands(&[("install", ""), ("uninstall, remove, rm", "")])
        .examples(&["brew uninstall => brew rm jq"]),
    program("psql", "--host|-h= --port|-p= --username|-U= --dbname|-d= --command|-c= --file|-f=")
        .style(Style::Abbreviating)
        .examples(&["psql -h prod* => psql --host=prod-1 app"]),
    program("mysql mariadb", "--host|-h= --port|-P= --user|-u= --password|-p? --database|-D= --execute|-e=")
        .examples(&["mysql -u root => mysql -uroot"]),
];
