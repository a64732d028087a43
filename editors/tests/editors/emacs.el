;;; Opens the file in the arguments, and prints what Emacs makes of it.  -*- lexical-binding: t -*-

(require 'eglot)

(defun face-at-text (text)
  (goto-char (point-min))
  (search-forward text)
  (cons text (get-text-property (match-beginning 0) 'face)))

(find-file (pop command-line-args-left))
(font-lock-ensure)
(let ((faces (mapcar #'face-at-text '("extends" "if " "count" "FULL_TRACE" "ms\n" "C:" "comment"))))
  (apply #'eglot (eglot--guess-contact))
  (with-timeout (20 (error "No diagnostic"))
    (while (not (flymake-diagnostics))
      (accept-process-output nil 0.1)
      (flymake-start)))
  (princ (json-encode `((faces . ,faces)
                        (diagnostic . ,(flymake-diagnostic-text (car (flymake-diagnostics))))))))
