"""Everyday words of software and office work, so a Chinese prompt can meet an English text."""

import re

_PAIRS = """
创建=create 新建=create 生成=generate 构建=build 搭建=build 编译=compile 编写=write 撰写=write
写作=write 起草=draft 修改=edit 编辑=edit 改写=rewrite 重写=rewrite 润色=polish 校对=proofread
翻译=translate 总结=summary 摘要=summary 概括=summarize 删除=delete 移除=remove 添加=add 更新=update
升级=upgrade 安装=install 卸载=uninstall 配置=configure 设置=settings 部署=deploy 上线=launch
发布=release,publish 回滚=rollback 迁移=migrate 备份=backup 恢复=restore 同步=sync 导入=import
导出=export 上传=upload 下载=download 转换=convert 合并=merge 拆分=split 压缩=compress 提取=extract
抽取=extract 解析=parse 抓取=scrape 爬虫=crawler 搜索=search 查找=find 查询=query 检索=search
分析=analysis,analyze 统计=statistics 对比=compare 比较=compare 评估=evaluate 检查=check 审查=review
评审=review 审核=review 审计=audit 诊断=diagnose 验证=verify,validate 校验=validate 测试=test
单元=unit 集成=integration 覆盖率=coverage 调试=debug 排查=troubleshoot 修复=fix 错误=error
报错=error 异常=exception 故障=incident,failure 崩溃=crash 缺陷=bug 漏洞=vulnerability 重构=refactor
优化=optimize 简化=simplify 清理=clean 整理=organize 性能=performance 内存=memory 缓存=cache
并发=concurrency 监控=monitor 监测=monitor 告警=alert 日志=log 追踪=track 跟踪=track 指标=metric
安全=security 权限=permission 认证=authentication 授权=authorization 登录=login 密码=password
密钥=key,secret 加密=encrypt 隐私=privacy 合规=compliance 代码=code 源码=source 脚本=script
函数=function 类型=type 模块=module 组件=component 插件=plugin 依赖=dependency 框架=framework
架构=architecture 接口=api,interface 前端=frontend 后端=backend 服务器=server 服务=service
客户端=client 数据库=database 数据=data 索引=index 字段=field 队列=queue 容器=container 集群=cluster
镜像=image 网络=network 域名=domain 环境=environment 流水线=pipeline 工作流=workflow 流程=process
自动化=automate 定时=schedule 命令=command 终端=terminal 快捷键=shortcut,keybinding 仓库=repository
分支=branch 提交=commit 推送=push 冲突=conflict 版本=version 变更=change 标签=tag,label
文件夹=folder 文件=file 目录=directory 文档=document,docs 注释=comment 评论=comment 模板=template
格式=format 排版=layout 布局=layout 样式=style 风格=style 主题=theme,topic 颜色=color 配色=color
字体=font 图标=icon 动画=animation 界面=ui,interface 交互=interaction 原型=prototype 设计=design
页面=page 网页=web,page 网站=website,site 官网=website 首页=homepage 浏览器=browser 链接=link
表单=form 按钮=button 移动端=mobile 无障碍=accessibility 国际化=internationalization
表格=table,spreadsheet 图表=chart 可视化=visualization 仪表盘=dashboard 看板=board
流程图=flowchart,diagram 架构图=diagram 绘图=draw,plot 画图=draw,plot 插图=figure 图片=image
图像=image 照片=photo 截图=screenshot 海报=poster 封面=cover 视频=video 音频=audio 语音=speech
字幕=subtitle 音乐=music 幻灯片=slide 演示=presentation 报告=report 报表=report 周报=weekly,report
日报=daily,report 月报=monthly,report 会议=meeting 纪要=minutes,notes 议程=agenda 笔记=note
邮件=email 消息=message 通知=notification 日历=calendar 任务=task 待办=todo 计划=plan 规划=plan
路线图=roadmap 里程碑=milestone 优先级=priority 需求=requirement 规范=specification,spec
验收=acceptance 复盘=retrospective 决策=decision 风险=risk 目标=goal 项目=project 产品=product
功能=feature 用户=user 客户=customer 团队=team 访谈=interview 面试=interview 简历=resume
反馈=feedback 问卷=survey 调研=research 研究=research 实验=experiment 假设=hypothesis 论文=paper
文献=literature 引用=citation 期刊=journal 审稿=reviewer 投稿=submission 文章=article 博客=blog
标题=title 大纲=outline 内容=content 文案=copywriting 小说=novel 故事=story 教程=tutorial 指南=guide
课程=course 学习=learn 解释=explain 知识=knowledge 图谱=graph 模型=model 训练=train 微调=finetune
推理=inference 数据集=dataset 提示词=prompt 智能体=agent 算法=algorithm 市场=market 营销=marketing
品牌=brand 广告=advertising 竞品=competitor 销售=sales 定价=pricing 价格=price 订单=order
支付=payment 发票=invoice 财务=finance 预算=budget 成本=cost 股票=stock 投资=investment
合同=contract 法律=legal 专利=patent 新闻=news 天气=weather 旅行=travel 中文=chinese 英文=english
英语=english 质量=quality
"""
ENGLISH = {word: senses.split(",") for word, senses in re.findall(r"(\S+)=(\S+)", _PAIRS)}
LONGEST = max(map(len, ENGLISH))
