" Writes to g:output the syntax group of each character, for each file in the arguments.
function s:groups(number, text)
  let l:columns = map(range(strchars(a:text)), 'byteidxcomp(a:text, v:val) + 1')
  return map(l:columns, 'substitute(synIDattr(synID(a:number, v:val, 0), "name"), "^tfsession", "", "")')
endfunction

let s:files = []
for s:file in argv()
  execute 'edit' fnameescape(s:file)
  call add(s:files, map(getline(1, '$'), 's:groups(v:key + 1, v:val)'))
endfor
call writefile([json_encode(s:files)], g:output)
quitall!
