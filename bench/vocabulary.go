package main

import "strings"

var (
	habits = strings.Split("git status;ls;git diff;cd ..;make;git push;ls -l;npm test;git pull --rebase;clear;"+
		"docker compose up -d;go test ./...;git log --oneline;cd -;htop;git stash pop;kubectl get pods;exit", ";")
	verbs      = strings.Fields("fix add drop move speed-up check explain restore split merge")
	folders    = strings.Fields("src internal tests lib docs services packages scripts config /var/log /srv /etc")
	extensions = strings.Fields("go ts py json yaml md rs sql log csv toml sh")
	endings    = []string{" 2>&1 | tail -n {number}", " | grep -i {word}", " > /tmp/{name}.out", " | tee {name}.log", " | less"}

	foreignWords = strings.Fields("überblick señal façade zażółć журнал αρχείο 設定 测试 검색 תיעוד 🎉")
	words        = strings.Fields(`address agenda album analytics anchor article avatar backlog backup banner
		basket beacon booking branch broker browser bundle campaign canvas carrier channel checkout cluster
		column comment compiler console contact contract courier crawler currency customer daemon delivery
		deposit discount domain driver engine estimate expense feature fixture fleet folder forecast gallery
		handler harbor header history inventory invoice journal kernel ledger lesson library license listing
		lookup manifest market meeting message migration mirror monitor network notice outbox package partner
		payroll pipeline portal preview printer product project quote ranking reader receipt recipe registry
		release reminder replica request roster router runner sample scanner schedule sensor server session
		shipment sidebar signal snapshot socket sprint station storage summary supplier support template
		terminal thread tracker traffic transfer trigger tutorial voucher warehouse webhook window worker`)

	shortShapes = []string{"cat {path}", "vim {path}", "ls {word}/{name}", "cd {name}/{word}", "git switch {name}", "kill {number}"}

	shapes = strings.Split(`git commit -m "{message}"
git commit -am "{message}" --no-verify
git add {path} {path}
git switch -c feature/{name}-{word} origin/main
git push --set-upstream origin feature/{name}-{word}
git log --since='{number} hours ago' --stat -- {path}
git diff {hash}..{hash} -- {path}
git rebase --onto main {hash} feature/{name}
git show {hash}:{path}
gh pr create --title "{message}" --label {word} --base main
gh run view {number}{number} --log-failed
docker run --rm -it -p {number}:8080 -v "$PWD/{word}":/data registry.example.com/{name}:{hash}
docker build -f deploy/{word}/Dockerfile -t {name}:{hash} --target {word} .
docker compose -f compose.{word}.yaml logs --tail {number} {name}
docker exec -it {name} sh -c 'ls -la /app/{path}'
kubectl -n {word} logs deploy/{name} --since={number}s --all-containers
kubectl -n {word} describe pod {name}-{hash}
kubectl -n {word} port-forward svc/{name} {number}:80
helm upgrade --install {name} charts/{word} --set image.tag={hash} -n {word}
terraform plan -target=module.{name} -var-file=env/{word}.tfvars -out {word}.plan
aws s3 cp s3://{name}/{path} . --profile {word}
ssh -L {number}:localhost:5432 deploy@{name}.example.com
scp {path} deploy@{name}.example.com:/srv/{word}/
rsync -avz --delete --exclude '*.tmp' {name}/ {word}.example.com:/backups/{name}/
curl -sS 'https://api.example.com/v2/{word}/{number}?expand={word}&limit=50' | jq '.items[].{word}'
curl -X POST -H 'Content-Type: application/json' -d '{"{word}": {number}}' http://localhost:8080/{name}
curl -H "Authorization: Bearer $API_TOKEN" https://{word}.example.com/{name}/{hash}
psql -h {word}.example.com -d {name} -c 'select count(*) from {word} where {word}_id = {number}'
mysql -u {word} -p {name} < dumps/{name}.sql
redis-cli -p {number} --scan --pattern '{word}:{word}:*'
find . -type f -name '*{name}*' -mtime -{number} -exec grep -l {word} {} +
find /srv/{name} -maxdepth 3 -size +{number}k -print0 | xargs -0 du -ch | sort -h
find {name} -path '*/{word}/*' -prune -o -newer {path} -print
find ~/{word} -type d -empty -not -name '{name}' -delete
grep -rn --include='*.go' '{word}.*{word}' internal/{name}
rg -i '{word} {word}' --glob '!vendor' packages/{name}
sed -i 's/{name}/{name}/g' {path}
awk -F, '$3 > {number} {print $1, $2}' exports/{name}.csv | sort | uniq -c | sort -rn
tail -f /var/log/{word}/{name}.log | grep --line-buffered {word}
tar -czf {name}-{number}.tar.gz --exclude node_modules {name}/
vim +{number} {path}
cp {path} {path}
cd ~/projects/{name}/{word}
mkdir -p {word}/{name}/{word}
go test -race -count=1 -run 'Test.*{word}' ./internal/{name}/...
cargo test -p {name} {word}::{word} -- --nocapture
pytest tests/{word}/test_{name}.py -k '{word} and not {word}' -x
python3 scripts/{name}.py --input data/{name}.json --batch-size {number}
npm run build --workspace packages/{name} -- --mode {word}
npm install --save-dev @{word}/{name}
make {name} BUILD_DIR=out/{word} LOG_LEVEL=debug
sudo systemctl restart {name}.service
journalctl -u {name} --since '{number} min ago' --no-pager
ffmpeg -i {name}.mov -vf scale=1280:-2 -ss {number} -c:v libx264 {name}.mp4`, "\n")
)
